"""Reflection in Java: method handles for its streams, and Weka's private fields.

A call from Python for each row is slow. So a loop over rows is a Java stream over a method handle, which runs wholly
in Java and needs no class of ours to be compiled.
"""

from wekatune.backends.weka.jvm import Java, java


def method_handle(owner: str, name: str, *parameter_types: Java) -> Java:
    method = java(owner).class_.getMethod(name, *parameter_types)
    return java("java.lang.invoke.MethodHandles").publicLookup().unreflect(method)


def as_function(handle: Java, interface: str = "Function") -> Java:
    wanted = java(f"java.util.function.{interface}").class_
    return java("java.lang.invoke.MethodHandleProxies").asInterfaceInstance(wanted, handle)


def get_private(owner: Java, name: str) -> Java:
    return _field(owner, name).get(owner)


def set_private(owner: Java, name: str, value: Java) -> None:
    _field(owner, name).set(owner, value)


def _field(owner: Java, name: str) -> Java:
    """The field may be declared by the object's class or by any class above it."""
    kind = owner.getClass()
    while not any(field.getName() == name for field in kind.getDeclaredFields()):
        kind = kind.getSuperclass()
    field = kind.getDeclaredField(name)
    field.setAccessible(True)
    return field
