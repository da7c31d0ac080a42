"""The signature and the docstring of a Python definition, from its forms."""

import ast
import inspect
from collections.abc import Iterator, Sequence
from contextlib import suppress

import griffe

from sitefold._packages.python_source import Form
from sitefold._packages.symbols import abridged

_KIND = griffe.ParameterKind
_STARS = {_KIND.var_positional: "*", _KIND.var_keyword: "**"}
_LINE_LENGTH = 100
_LONGEST_VALUE = 200
_MOST_OVERLOADS = 3


def signature(forms: Sequence[Form], constructors: Sequence[Form] = ()) -> str:
    first = forms[0]
    if isinstance(first, griffe.Class):
        bases = f"({', '.join(map(str, first.bases))})" if first.bases else ""
        calls = _calls(constructors, first.name)
        return abridged("\n".join([f"class {first.name}{bases}", *calls]))
    if calls := _calls(forms, first.name):
        return abridged("\n".join(calls))
    annotation = _unwrapped(getattr(first, "annotation", None))[0]
    value = str(getattr(first, "value", None) or "")
    is_constant = bool(value) and first.labels != {"instance-attribute"}
    shown = f" = {value if len(value) < _LONGEST_VALUE else '...'}" if is_constant else ""
    return abridged(first.name + (f": {annotation}" if annotation else "") + shown)


def docstring(forms: Sequence[Form]) -> str:
    """With what `Annotated[..., Doc("...")]` says of it and of its parameters."""
    # A stub's docstring is often a summary of the source's.
    own = max((form.docstring.value for form in forms if form.docstring), key=len, default="")
    notes = [_unwrapped(getattr(form, "annotation", None))[1] for form in forms]
    for function in _functions(forms):
        described = ((p.name, _unwrapped(p.annotation)[1]) for p in function.parameters)
        notes += (f"`{name}`: {text}" for name, text in described if text)
    return "\n\n".join(filter(None, dict.fromkeys([own, *notes])))


def is_deprecated(forms: Sequence[Form]) -> bool:
    return all(_is_decorated(form, "deprecated") for form in forms)


def _is_decorated(form: Form, name: str) -> bool:
    called = (str(d.value).partition("(")[0] for d in getattr(form, "decorators", ()))
    return any(decorator.rpartition(".")[2] == name for decorator in called)


def _functions(forms: Sequence[Form]) -> list[griffe.Function]:
    return [form for form in forms if isinstance(form, griffe.Function)]


def _calls(forms: Sequence[Form], name: str) -> list[str]:
    """The implementation's signature or, if that takes *args or **kwargs, its overloads."""
    functions = _functions(forms)
    overloads = [function for function in functions if _is_decorated(function, "overload")]
    plain = [function for function in functions if function not in overloads][:1]
    if plain and not (overloads and any(p.kind in _STARS for p in plain[0].parameters)):
        return [_call(plain[0], name)]
    calls = [_call(function, name) for function in overloads[:_MOST_OVERLOADS]]
    more = len(overloads) - len(calls)
    return [*calls, f"# More overloads: {more}"] if more else calls


def _call(function: griffe.Function, name: str) -> str:
    parameters = list(_parameters(function))
    opening, closing = f"{name}(", ")"
    if function.name not in ("__init__", "__new__"):
        marks = sorted(function.labels & {"classmethod", "staticmethod"})
        keyword = "async def" if "async" in function.labels else "def"
        opening = "".join(f"@{mark}\n" for mark in marks) + f"{keyword} {opening}"
        closing += f" -> {function.returns}" if function.returns else ""
    if len(line := opening + ", ".join(parameters) + closing) <= _LINE_LENGTH:
        return line
    return "".join([opening, *(f"\n    {parameter}," for parameter in parameters), "\n", closing])


def _parameters(function: griffe.Function) -> Iterator[str]:
    parameters = list(function.parameters)
    is_bound = (
        function.parent and function.parent.is_class and "staticmethod" not in function.labels
    )
    if is_bound and parameters and parameters[0].kind not in _STARS:
        del parameters[0]
    kinds = [None, *(parameter.kind for parameter in parameters), None]
    for parameter, before, after in zip(parameters, kinds, kinds[2:], strict=False):
        if parameter.kind is _KIND.keyword_only and before not in (parameter.kind, *_STARS):
            yield "*"
        yield _parameter(parameter)
        if parameter.kind is _KIND.positional_only and after is not parameter.kind:
            yield "/"


def _parameter(parameter: griffe.Parameter) -> str:
    annotation = _unwrapped(parameter.annotation)[0]
    stars = _STARS.get(parameter.kind or _KIND.positional_only, "")
    text = stars + parameter.name + (f": {annotation}" if annotation else "")
    if stars or parameter.default is None:
        return text
    return f"{text}{' = ' if annotation else '='}{parameter.default}"


def _unwrapped(annotation: str | griffe.Expr | None) -> tuple[object, str]:
    """The type and the text of `Annotated[type, Doc(text)]`."""
    match annotation:
        case griffe.ExprSubscript(left, griffe.ExprTuple([first, *rest])):
            for note in rest if str(left).endswith("Annotated") else ():
                if isinstance(note, griffe.ExprCall) and str(note.function).endswith("Doc"):
                    with suppress(ValueError, SyntaxError, IndexError):
                        text = ast.literal_eval(str(note.arguments[0]))
                        return first, inspect.cleandoc(str(text))
    return annotation, ""
