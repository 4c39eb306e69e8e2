"""Works out arithmetic as people type it, and refuses any other Python."""

import ast
import math
import operator
import re
from decimal import Decimal

from simpleeval import InvalidExpression, SimpleEval

from memory.errors import DaybreakError
from tools.numbers import CURRENCY_SIGNS, MINUS_SIGNS, without_thousands_commas
from tools.text import shorten

Number = int | float

MOST_CHARACTERS = 500
MOST_DIGITS = 1000
_PYTHON_SIGNS = {"×": "*", "·": "*", "÷": "/", "^": "**"}
_PYTHON_SIGNS |= dict.fromkeys(MINUS_SIGNS, "-") | dict.fromkeys(CURRENCY_SIGNS, "")
_NUMBER = r"\d+(?:\.\d+)?"
_NODES = (ast.Constant, ast.BinOp, ast.UnaryOp, ast.Call, ast.Name, ast.Load, ast.operator, ast.unaryop)


def calculate(expression: str) -> Number:
    """The value of an expression such as `(1,200 + 15%) / 4` or `sqrt(2)^3`. Raises DaybreakError for anything else."""
    if len(expression) > MOST_CHARACTERS:
        raise DaybreakError(f"An expression may have {MOST_CHARACTERS} characters at most. Work it out in parts.")
    shown = f"“{shorten(expression, 60)}”"
    try:
        tree = ast.parse(_as_python(expression), mode="eval").body
        literals = {type(node.value) for node in ast.walk(tree) if isinstance(node, ast.Constant)}
        if literals - {int, float} or not all(isinstance(node, _NODES) for node in ast.walk(tree)):
            raise SyntaxError
        value = SimpleEval(dict(_OPERATORS), dict(_FUNCTIONS), dict(_CONSTANTS)).eval(expression, tree)
        if not isinstance(value, int | float):
            raise ValueError if isinstance(value, complex) else SyntaxError
        if abs(value) >= 10**MOST_DIGITS or value != value:
            raise OverflowError
    except (SyntaxError, InvalidExpression, TypeError, RecursionError):
        advice = f"Use numbers with a decimal point, + - * / ^ % and brackets, or {', '.join(_FUNCTIONS)}."
        raise DaybreakError(f"{shown} is not arithmetic. {advice}") from None
    except ZeroDivisionError:
        raise DaybreakError(f"{shown} divides by zero.") from None
    except OverflowError:
        raise DaybreakError(f"{shown} is too large to work out.") from None
    except ValueError:
        raise DaybreakError(f"{shown} has no value among the real numbers.") from None
    # Fifteen digits are all that a float holds truly; the rest would show as 0.30000000000000004.
    return value if isinstance(value, int) else float(f"{value:.15g}")


def written(value: Number) -> str:
    """A result as text that can be typed again: no separators, and no exponent at everyday sizes."""
    if isinstance(value, float) and value and not 1e-9 < abs(value) < 1e15:
        return repr(value)
    return format(Decimal(repr(value + 0)), "f").removesuffix(".0")


def _as_python(expression: str) -> str:
    """The expression in Python's syntax, without currency signs and with its percentages spelt out."""
    text = " ".join(expression.translate(str.maketrans(_PYTHON_SIGNS)).lower().split()).rstrip("=? ")
    if not re.search(r"min|max|round|log", text):  # There a comma parts arguments.
        text = without_thousands_commas(text)
    text = re.sub(r"(?<=[\d)]) ?x ?(?=[\d(])", "*", text)
    text = re.sub(r"(?<![\w.])0+(?=\d)", "", text)
    # As on a desk calculator, 200 + 15% is 230.
    text = re.sub(rf"({_NUMBER}|\)) ?([-+]) ?({_NUMBER}) ?%(?= ?(?:$|\)))", _spelt_out_percentage, text)
    return re.sub(rf"({_NUMBER}) ?%(?! ?[\d(])( of\b)?", lambda m: f"({m[1]}/100){'*' if m[2] else ''}", text)


def _spelt_out_percentage(match: re.Match[str]) -> str:
    """A match of "200 + 15%" as "200 * (1 + 15/100)". Raises SyntaxError if it is unclear what it is 15% of."""
    before = match.string[: match.start()]
    if match[1] == ")" or (before and not before.endswith("(")):
        raise SyntaxError  # Of what is it a percentage: the last number, or all before it?
    return f"{match[1]} * (1 {match[2]} {match[3]}/100)"


def _bounded_power(base: Number, exponent: Number) -> Number:
    if abs(base) > 1 and exponent * math.log10(abs(base)) > MOST_DIGITS:
        raise OverflowError
    result: Number = base**exponent
    return result


def _round_half_up(value: Number, digits: int = 0) -> Number:
    if abs(digits) > 15:
        raise OverflowError
    return float(Decimal(repr(value)).scaleb(digits).to_integral_value("ROUND_HALF_UP").scaleb(-digits))


_OPERATORS: dict[type, object] = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}
_OPERATORS |= {ast.Div: operator.truediv, ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod}
_OPERATORS |= {ast.Pow: _bounded_power, ast.USub: operator.neg, ast.UAdd: operator.pos}
_FUNCTIONS = {"abs": abs, "round": _round_half_up, "min": min, "max": max, "sqrt": math.sqrt}
_FUNCTIONS |= {name: getattr(math, name) for name in ("exp", "log", "log10", "sin", "cos", "tan", "floor", "ceil")}
_CONSTANTS = {"pi": math.pi, "e": math.e}
