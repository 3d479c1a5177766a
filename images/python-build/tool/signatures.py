"""Holds a call's arguments against a function's parameters."""

import ast
from dataclasses import dataclass, field

import nearest


@dataclass
class Signature:
    positional: list[str] = field(default_factory=list)
    by_keyword: list[str] = field(default_factory=list)
    optional: set[str] = field(default_factory=set)
    takes_more: bool = False
    takes_any_keyword: bool = False

    @staticmethod
    def of(arguments: ast.arguments) -> "Signature":
        positional = [parameter.arg for parameter in arguments.posonlyargs + arguments.args]
        optional = set(positional[len(positional) - len(arguments.defaults) :])
        optional |= {parameter.arg for parameter, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True) if default}
        by_keyword = [parameter.arg for parameter in arguments.args + arguments.kwonlyargs]
        return Signature(positional, by_keyword, optional, bool(arguments.vararg), bool(arguments.kwarg))

    def show(self, implicit: int) -> str:
        """Leaves out defaults and annotations, which can be long, or hold a hidden file's data."""
        parts = [name + "=..." * (name in self.optional) for name in self.positional]
        if only := sum(name not in self.by_keyword for name in self.positional):
            parts.insert(only, "/")
        keyword_only = [name + "=..." * (name in self.optional) for name in self.by_keyword if name not in self.positional]
        parts += ["*args"] if self.takes_more else ["*"] if keyword_only else []
        return ", ".join([*parts[implicit:], *keyword_only, *["**kwargs"] * self.takes_any_keyword])

    def misfit(self, call: ast.Call, implicit: int) -> tuple[str, str] | None:
        """Returns why a call cannot fit, and a hint. `implicit` counts what Python passes by itself, such as `self`."""
        given = implicit + sum(not isinstance(argument, ast.Starred) for argument in call.args)
        keywords = [keyword.arg for keyword in call.keywords if keyword.arg]
        filled = [name for name in self.positional[:given] if name in self.by_keyword]
        for name in keywords:
            if name in filled:
                return f"got multiple values for argument {name!r}", ""
            if name not in self.by_keyword and not self.takes_any_keyword:
                free = set(self.by_keyword) - {*filled, *keywords}
                near = nearest.misspelt(name, free) or nearest.renamed(name, free)
                return f"got an unexpected keyword argument {name!r}", nearest.did_you_mean(near)
        if given > len(self.positional) and not self.takes_more:
            if implicit > len(self.positional):
                return "has no parameter for 'self'", "Add 'self' to the method, or mark it @staticmethod."
            most, count = len(self.positional) - implicit, given - implicit
            return f"takes at most {most} positional argument{'s' * (most != 1)}, but {count} {'was' if count == 1 else 'were'} given", ""
        if any(isinstance(argument, ast.Starred) for argument in call.args) or len(keywords) < len(call.keywords):
            return None
        passed = {*self.positional[:given], *(name for name in keywords if name in self.by_keyword), *self.optional}
        missing = [name for name in dict.fromkeys(self.positional + self.by_keyword) if name not in passed]
        if missing:
            return f"is missing the required argument{'s' * (len(missing) > 1)} {', '.join(map(repr, missing))}", ""
        return None
