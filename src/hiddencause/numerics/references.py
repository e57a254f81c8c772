"""Named tuples that kernels hand to each other as one pointer.

numba passes every field of every array in a tuple as an argument of its own. For our tuples that
is some 200 numbers a call, which takes longer than most small kernels do.
"""

from typing import Any, TypeVar

from numba.core import cgutils, types
from numba.core.imputils import impl_ret_borrowed
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    models,
    register_model,
    typeof_impl,
    unbox,
)

Class = TypeVar("Class", bound=type)


def by_reference(named_tuple: Class) -> Class:
    """Kernels may read the fields of such a tuple and pass it on, but not build or return one.

    A loop that writes to an array gets vector instructions only if it takes fields from variables.
    """

    @typeof_impl.register(named_tuple)
    def _(value: tuple, context: Any) -> _Reference:
        fields = [typeof_impl(field, context) for field in value]
        return _Reference(types.NamedTuple(fields, named_tuple))

    return named_tuple


class _Reference(types.Type):
    def __init__(self, target: types.NamedTuple) -> None:
        self.target = target
        super().__init__(f"reference({target})")


@register_model(_Reference)
class _Pointer(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Reference) -> None:
        super().__init__(manager, kind, manager.lookup(kind.target).get_value_type().as_pointer())


@unbox(_Reference)
def _unbox(kind: _Reference, value: Any, call: Any) -> NativeValue:
    """The tuple lives on the stack for as long as the call from Python lasts."""
    native = call.unbox(kind.target, value)
    pointer = cgutils.alloca_once_value(call.builder, native.value)

    def release() -> None:
        call.context.nrt.decref(call.builder, kind.target, call.builder.load(pointer))
        if native.cleanup:
            native.cleanup()

    return NativeValue(pointer, is_error=native.is_error, cleanup=release)


@infer_getattr
class _Fields(AttributeTemplate):
    key = _Reference

    def generic_resolve(self, kind: _Reference, name: str) -> Any:  # type: ignore[override]
        return dict(zip(kind.target.fields, kind.target, strict=True)).get(name)


@lower_getattr_generic(_Reference)
def _field(context: Any, builder: Any, kind: _Reference, pointer: Any, name: str) -> Any:
    index = kind.target.fields.index(name)
    field = builder.load(cgutils.gep_inbounds(builder, pointer, 0, index))
    return impl_ret_borrowed(context, builder, kind.target[index], field)
