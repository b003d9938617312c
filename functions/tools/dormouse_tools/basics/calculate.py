import ast
import decimal
import math
import operator
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Annotated

from pydantic import Field

from dormouse.sdk import CallContext, Effect, Role, ToolError, tool, translatable

MAX_DIGITS = 1000
MAX_FACTORIAL = 400
SHOWN_DIGITS = 30
ROUNDED = decimal.Context(prec=SHOWN_DIGITS + 20)
EXACT = decimal.Context(prec=6 * MAX_DIGITS, traps=[decimal.Inexact])
TOO_LARGE = f"expression: a number in it would have more than {MAX_DIGITS} digits."
OPERATOR_ALIASES = str.maketrans({"^": "**", "×": "*", "÷": "/", "−": "-", "\n": " "})
CONSTANTS = {
    "pi": Fraction("3.14159265358979323846264338327950288419716939937510"),
    "e": Fraction("2.71828182845904523536028747135266249775724709369995"),
}


@tool(
    sentence=translatable("Calculate {expression}"),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    everyday=True,
    icon="🧮",
    keywords="math sum percent calculator",
)
def calculate(
    context: CallContext,
    expression: Annotated[str, Field(min_length=1, max_length=2000)],
) -> str:
    """Do arithmetic with exact decimals.

    Has + - * / // % **, pi, e, sqrt, exp, ln, log10, log(x, base), abs, round(x, places), floor, ceil, min, max,
    factorial, and sin, cos, tan in radians.
    """
    source = expression.translate(OPERATOR_ALIASES).strip()
    try:
        evaluator = _Evaluator(source)
        return _format(evaluator.value(ast.parse(source, mode="eval").body), evaluator.is_exact)
    except SyntaxError as error:
        raise ToolError(f"expression: not valid arithmetic ({error.msg}).") from None
    except (RecursionError, MemoryError):
        raise ToolError("expression: nested too deeply. Work it out in parts.") from None
    except ZeroDivisionError:
        raise ToolError("expression: it divides by zero.") from None
    except (decimal.Overflow, OverflowError):
        raise ToolError(TOO_LARGE) from None
    except (ArithmeticError, ValueError):
        raise ToolError("expression: it has no real value, as with the root or log of a negative number.") from None


def _to_decimal(number: Fraction) -> Decimal:
    return ROUNDED.divide(number.numerator, number.denominator)


def _from_decimal(number: Decimal) -> Fraction:
    if number.is_finite() and abs(number.adjusted()) > MAX_DIGITS:
        raise ToolError(TOO_LARGE)
    if not number.is_finite():
        raise ValueError
    return Fraction(number)


def _round(number: Fraction, places: Fraction = Fraction(0)) -> Fraction:
    """Rounds to `places` decimal places. Halves go away from zero, as on a receipt."""
    if abs(places) > MAX_DIGITS:
        raise ToolError(TOO_LARGE)
    scale = Fraction(10) ** int(places)
    return math.floor(abs(number) * scale + Fraction(1, 2)) / scale * (-1 if number < 0 else 1)


def _factorial(number: Fraction) -> int:
    if number.denominator != 1 or not 0 <= number <= MAX_FACTORIAL:
        raise ToolError(f"expression: factorial takes a whole number from 0 to {MAX_FACTORIAL}.")
    return math.factorial(int(number))


def _log(number: Decimal, base: Decimal | None = None) -> Decimal:
    return ROUNDED.ln(number) if base is None else ROUNDED.divide(ROUNDED.ln(number), ROUNDED.ln(base))


def _trigonometric(function: Callable[[float], float]) -> Callable[[Decimal], Decimal]:
    return lambda angle: Decimal(f"{function(float(angle)):.14f}")


OPERATORS: dict[type[ast.AST], Callable[..., Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
}
EXACT_FUNCTIONS: dict[str, Callable[..., Fraction | int]] = {
    "abs": abs,
    "round": _round,
    "floor": math.floor,
    "ceil": math.ceil,
    "min": min,
    "max": max,
    "factorial": _factorial,
}
ROUNDED_FUNCTIONS: dict[str, Callable[..., Decimal]] = {
    "sqrt": ROUNDED.sqrt,
    "exp": ROUNDED.exp,
    "ln": ROUNDED.ln,
    "log10": ROUNDED.log10,
    "log": _log,
    **{function.__name__: _trigonometric(function) for function in (math.sin, math.cos, math.tan)},
}


class _Evaluator:
    """Evaluates a parsed expression in fractions. `is_exact` turns false once a step had to be rounded."""

    def __init__(self, source: str) -> None:
        self._source = source
        self.is_exact = True

    def value(self, node: ast.expr) -> Fraction:
        number = Fraction(self._unchecked(node))
        if max(abs(number.numerator), number.denominator) >= 10**MAX_DIGITS:
            raise ToolError(TOO_LARGE)
        return number

    def _unchecked(self, node: ast.expr) -> Fraction | int:
        written = ast.get_source_segment(self._source, node) or ""
        match node:
            case ast.Constant(value=int(whole)) if not isinstance(whole, bool):
                return whole
            case ast.Constant(value=float()):
                return _from_decimal(Decimal(written))
            case ast.Name(id=name) if name in CONSTANTS:
                self.is_exact = False
                return CONSTANTS[name]
            case ast.BinOp(left=left, op=ast.Pow(), right=right):
                return self._power(self.value(left), self.value(right))
            case ast.BinOp(left=left, op=op, right=right) if type(op) in OPERATORS:
                return OPERATORS[type(op)](self.value(left), self.value(right))
            case ast.UnaryOp(op=sign, operand=operand) if type(sign) in OPERATORS:
                return OPERATORS[type(sign)](self.value(operand))
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if (
                name in EXACT_FUNCTIONS or name in ROUNDED_FUNCTIONS
            ):
                return self._call(name, [self.value(argument) for argument in arguments])
            case ast.Tuple():
                raise ToolError("expression: write numbers with a decimal point and no commas, such as 1234.5.")
        raise ToolError(f"expression: cannot work out {written[:60]}. Use numbers and the listed functions only.")

    def _call(self, name: str, arguments: list[Fraction]) -> Fraction | int:
        try:
            if name in EXACT_FUNCTIONS:
                return EXACT_FUNCTIONS[name](*arguments)
            self.is_exact = False
            return _from_decimal(ROUNDED_FUNCTIONS[name](*map(_to_decimal, arguments)))
        except TypeError:
            raise ToolError(f"expression: {name} cannot take {len(arguments)} argument(s).") from None

    def _power(self, base: Fraction, exponent: Fraction) -> Fraction:
        """Raises `base` to `exponent`, exactly if the result fits. Its size is estimated before it is computed."""
        bits = max(abs(base.numerator), base.denominator).bit_length() - 1
        if exponent.denominator == 1 and bits * abs(exponent) <= MAX_DIGITS * 4:
            exact = base ** int(exponent)
            if max(abs(exact.numerator), exact.denominator) < 10**MAX_DIGITS:
                return exact
        self.is_exact = False
        return _from_decimal(ROUNDED.power(_to_decimal(base), _to_decimal(exponent)))


def _format(number: Fraction, is_exact: bool) -> str:
    """Formats a number in full if it has an exact decimal form, and otherwise rounded, after `≈`."""
    if is_exact:
        try:
            return f"{EXACT.divide(number.numerator, number.denominator):f}"
        except decimal.Inexact:
            pass
    context = decimal.Context(prec=SHOWN_DIGITS)
    near = context.divide(number.numerator, number.denominator).normalize(context)
    return f"≈ {near:f}" if abs(near.adjusted()) < SHOWN_DIGITS else f"≈ {near:e}"
