"""Reflection in Java: method handles for its streams, and Weka's private fields.

A call from Python for each row is slow. So a loop over rows is a Java stream over a method handle, which runs wholly
in Java and needs no class of ours to be compiled.
"""

from typing import Any

import jpype
import numpy as np

from wekatune.backends.weka.jvm import Java, java
from wekatune.core.dataset import Floats


def method_handle(owner: str, name: str, *parameter_types: Java) -> Java:
    method = java(owner).class_.getMethod(name, *parameter_types)
    return java("java.lang.invoke.MethodHandles").publicLookup().unreflect(method)


def as_function(handle: Java, interface: str = "Function") -> Java:
    wanted = java(f"java.util.function.{interface}").class_
    return java("java.lang.invoke.MethodHandleProxies").asInterfaceInstance(wanted, handle)


def get_private(owner: Java, name: str) -> Java:
    return _field(owner.getClass(), name).get(owner)


def set_private(owner: Java, name: str, value: Java) -> None:
    _field(owner.getClass(), name).set(owner, value)


def call_private(owner: Java, name: str, argument: Java) -> None:
    kind = owner.getClass()
    while not any(method.getName() == name for method in kind.getDeclaredMethods()):
        kind = kind.getSuperclass()
    method = kind.getDeclaredMethod(name, argument.getClass())
    method.setAccessible(True)
    method.invoke(owner, jpype.JObject[:]([argument]))


def _field(kind: Java, name: str) -> Java:
    """The field may be declared by this class or by any class above it."""
    while not any(field.getName() == name for field in kind.getDeclaredFields()):
        kind = kind.getSuperclass()
    field = kind.getDeclaredField(name)
    field.setAccessible(True)
    return field


# Whole arrays of objects


def new_objects(class_name: str, count: int, *arguments: Java) -> Java:
    constructor = java(class_name).class_.getDeclaredConstructor(*(each.getClass() for each in arguments))
    constructor.setAccessible(True)
    handle = _handles().publicLookup().unreflectConstructor(constructor)
    for argument in arguments:
        handle = handle.bindTo(argument)
    ignoring_position = _handles().dropArguments(handle, 0, jpype.JInt.class_)
    return _for_each(ignoring_position, _ints(np.arange(count)))


def get_each(objects: Java, name: str) -> Java:
    getter = _handles().publicLookup().unreflectGetter(_field(_item_class(objects), name))
    return _for_each(getter, objects)


def set_each(objects: Java, name: str, values: Java) -> None:
    setter = _handles().publicLookup().unreflectSetter(_field(_item_class(objects), name))
    _for_each(setter, objects, values)


def set_all(objects: Java, name: str, value: Java) -> None:
    set_each(objects, name, java("java.util.Collections").nCopies(len(objects), value).toArray())


def take(objects: Java, positions: Any) -> Java:
    return _for_each(_handles().arrayElementGetter(objects.getClass()).bindTo(objects), _ints(positions))


def items(arrays: Java, position: int) -> Floats:
    """One item of each of these arrays of numbers."""
    getter = _handles().arrayElementGetter(_item_class(arrays))
    return np.array(_for_each(getter, arrays, _ints(np.full(len(arrays), position))))


def slices(array: Java, starts: Any, length: int) -> Java:
    """An array of the same type for each start."""
    declared = array.getClass() if _item_class(array).isPrimitive() else jpype.JObject[:].class_
    copy = method_handle("java.util.Arrays", "copyOfRange", declared, jpype.JInt.class_, jpype.JInt.class_)
    return _for_each(copy.bindTo(array), _ints(starts), _ints(starts + length))


def flattened(arrays: Java, class_name: str) -> Java:
    """The items of all these arrays, which are of that class."""
    as_stream = as_function(method_handle("java.util.Arrays", "stream", jpype.JObject[:].class_))
    objects = java("java.util.Arrays").stream(arrays).flatMap(as_stream).toArray()
    return _as_array_of(java(class_name).class_, objects)


def _for_each(handle: Java, *arrays: Java) -> Java:
    """Call the handle with the first item of each array, then with the second, and so on. Gives the results."""
    getters = []
    for array, parameter in zip(arrays, handle.type().parameterList(), strict=True):
        getter = _handles().arrayElementGetter(array.getClass()).bindTo(array)
        getters.append(getter.asType(getter.type().changeReturnType(parameter)))
    result = handle.type().returnType()
    of_position = java("java.lang.invoke.MethodType").methodType(result, jpype.JInt.class_)
    of_positions = _handles().filterArguments(handle, 0, *getters)
    call = _handles().permuteArguments(of_positions, of_position, *[0] * len(arrays))

    positions = java("java.util.stream.IntStream").range(0, len(arrays[0]))
    match str(result.getName()):
        case "void":
            return positions.forEach(as_function(call, "IntConsumer"))
        case "int":
            return positions.map(as_function(call, "IntUnaryOperator")).toArray()
        case "double":
            return positions.mapToDouble(as_function(call, "IntToDoubleFunction")).toArray()
    return _as_array_of(result, positions.mapToObj(as_function(call, "IntFunction")).toArray())


def _as_array_of(kind: Java, objects: Java) -> Java:
    typed = java("java.lang.reflect.Array").newInstance(kind, len(objects))
    java("java.lang.System").arraycopy(objects, 0, typed, 0, len(objects))
    return typed


def _item_class(array: Java) -> Java:
    return array.getClass().getComponentType()


def _ints(numbers: Any) -> Java:
    return jpype.JInt[:](np.ascontiguousarray(numbers, dtype=np.int32))


def _handles() -> Java:
    return java("java.lang.invoke.MethodHandles")
