"""Turns a translated function into code for this processor."""

import ctypes
import functools
import importlib.resources
import threading
from collections.abc import Callable
from typing import Any

import jinja2
import llvmlite
from llvmlite import binding

from pipeline.dice import stream
from pipeline.engine.native import layout
from pipeline.support import fingerprint, solution_cache

TABULATED = 1025  # a die with so many sides or more has a word to itself
_lock = threading.Lock()


@functools.cache
def _runtime() -> str:
    text = importlib.resources.files(__package__).joinpath("runtime.ll").read_text("utf-8")
    spans = [1, *(sides ** stream.faces_per_word(sides) for sides in range(1, TABULATED))]
    return str(jinja2.Template(text).render({**vars(stream), **vars(layout), "spans": spans}))


@functools.cache
def _processor() -> dict[str, str]:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    features = binding.get_host_cpu_features().flatten()
    return {"cpu": binding.get_host_cpu_name(), "features": features}


def _target() -> Any:
    processor, target = _processor(), binding.Target.from_triple(binding.get_process_triple())
    return target.create_target_machine(**processor, opt=2, jit=True)


def _engine() -> Any:
    return binding.create_mcjit_compiler(binding.parse_assembly(""), _target())


@functools.cache
def has(function: str) -> bool:
    """Whether compiled code can call a function of the C library."""
    with _lock, _engine():  # with which LLVM comes to know this process's symbols
        return function.startswith("llvm.") or bool(binding.address_of_symbol(function))


@functools.lru_cache(maxsize=32)
def compiled(text: str) -> Callable[[int], int]:
    """The function `@play`, which takes the address of its memory, and releases the GIL."""
    with _lock:
        identity = fingerprint.of(source := _runtime() + text), _processor(), llvmlite.__version__
        kept = solution_cache.get_or_compute(identity, lambda: {"code": _object_code(source)})
        engine = _engine()
        engine.add_object_file(binding.ObjectFileRef.from_data(kept["code"]))
        engine.finalize_object()
        address = engine.get_function_address("play")
    play: Any = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)(address)
    play.engine = engine  # which owns the code
    return play  # type: ignore[no-any-return]


def _object_code(source: str) -> bytes:
    target, module = _target(), binding.parse_assembly(source)
    module.triple, module.data_layout = target.triple, str(target.target_data)
    module.verify()
    tuning = binding.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_unrolling = tuning.loop_vectorization = tuning.slp_vectorization = False
    builder = binding.create_pass_builder(target, tuning)
    builder.getModulePassManager().run(module, builder)
    return bytes(target.emit_object(module))
