"""A function for each command, made from the table behind the command line. _commands.pyi has their signatures."""

import os
import re
import tempfile
from collections.abc import Callable
from inspect import Parameter, Signature
from pathlib import Path

from collsim._algorithms import Algorithm
from collsim._arguments import items_of, keyword_of, operands_of, texts_of
from collsim._files import as_file
from collsim._native import Command, Flag, InputError, InternalError, Outcome, commands
from collsim._place import PREFIX
from collsim._result import CheckFailed, Result


def _signature_of(command: Command) -> Signature:
    name: str = command.operand.lower()
    operands: tuple[Parameter, ...] = ()
    if command.most_operands == 1:
        operands = (Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, default=None),)
    elif command.most_operands > 1:
        operands = (Parameter(name, Parameter.VAR_POSITIONAL),)
    keywords = [Parameter(keyword_of(flag), Parameter.KEYWORD_ONLY, default=None) for flag in command.flags]
    return Signature([*operands, *keywords])


def _function_for(command: Command) -> Callable[..., Result]:
    signature: Signature = _signature_of(command)
    flags: dict[str, Flag] = {keyword_of(flag): flag for flag in command.flags}

    def call(given: dict[str, object]) -> Outcome:
        operands: object = given.get(command.operand.lower(), ())
        words: list[str] = operands_of(operands if isinstance(operands, tuple) else [operands])
        texts = {flag.name: texts_of(flag, given[name]) for name, flag in flags.items() if name in given}
        return command.call(
            [os.fsencode(word) for word in words],
            {name: [os.fsencode(text) for text in some] for name, some in texts.items() if some},
            os.fsencode(PREFIX),
        )

    def function(*operands: object, **keywords: object) -> Result:
        given: dict[str, object] = signature.bind(*operands, **keywords).arguments
        with tempfile.TemporaryDirectory(prefix="collsim-") as folder:
            try:
                outcome: Outcome = call(
                    {name: as_file(name, value, Path(folder)) for name, value in given.items() if value is not None}
                )
            except InputError as error:
                raise InputError(
                    re.sub(re.escape(folder) + r"/\d+/(\w+)\.yaml(:\d+)*", r"the \1", str(error))
                ) from None
            except InternalError as error:
                named: list[object] = items_of(given.get("algorithm")) or [given.get("algorithm")]
                own: list[str] = [str(one) for one in named if isinstance(one, Algorithm)]
                if not own:
                    raise
                raise InputError(f"{error}. Check {' and '.join(own)} with collsim.verify, on as many ranks") from None
        if not outcome.has_passed():
            raise CheckFailed(outcome.failures() or outcome.text(), Result(outcome))
        return Result(outcome)

    function.__name__ = function.__qualname__ = command.name
    function.__module__ = "collsim"
    function.__doc__ = "\n".join([f"{command.summary}.\n", *(f"{name}: {flag.help}" for name, flag in flags.items())])
    vars(function)["__signature__"] = signature
    return function


globals().update({command.name: _function_for(command) for command in commands()})
