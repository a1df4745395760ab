"""Adding Python methods to native classes."""

from collections.abc import Callable

_OWN = {
    "__dict__",
    "__doc__",
    "__firstlineno__",
    "__module__",
    "__static_attributes__",
    "__weakref__",
}


def extends(*classes: type) -> Callable[[type], type]:
    """Copies the members of the decorated class into each of `classes`."""

    def copy(members: type) -> type:
        for name, member in vars(members).items():
            if name not in _OWN:
                for cls in classes:
                    setattr(cls, name, member)
        return members

    return copy
