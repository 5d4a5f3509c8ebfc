"""Functions for Java's streams that run in Java, with no class of ours to compile.

A call across the bridge for each row is slow, so loops over rows are streams over method handles.
"""

from wekatune.backends.weka.jvm import Java, java


def method(owner: str, name: str, *parameter_types: Java) -> Java:
    found = java(owner).class_.getMethod(name, *parameter_types)
    return java("java.lang.invoke.MethodHandles").publicLookup().unreflect(found)


def as_function(handle: Java, interface: str = "Function") -> Java:
    wanted = java(f"java.util.function.{interface}").class_
    return java("java.lang.invoke.MethodHandleProxies").asInterfaceInstance(wanted, handle)


def private_field(owner: Java, name: str) -> Java:
    """For what Weka has no getter or setter for."""
    field = owner.getClass().getDeclaredField(name)
    field.setAccessible(True)
    return field
