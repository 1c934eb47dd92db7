"""Making DPC++'s SPIR-V readable for the ocloc of 2022 and 2023, which Debian 12 and Ubuntu ship.

DPC++ reads one lane of a built-in vector, such as the global id, through a cast pointer. Those compilers crash on that.
Loading the whole vector and taking the lane means the same.
"""

from array import array
from collections.abc import Iterator

_HEADER_WORDS, _BOUND = 5, 3
_NAME, _TYPE_INT, _TYPE_VECTOR, _TYPE_POINTER, _CONSTANT, _VARIABLE, _LOAD = 5, 21, 23, 32, 43, 59, 61
_POINTER_STEPS, _DECORATE, _EXTRACT, _BITCAST = (67, 70), 71, 81, 124
_BUILT_IN = 11


def with_whole_loads(module: bytes) -> bytes:
    words = array("I", module)
    sizes: dict[int, int] = {}  # of integer types, in bytes
    vectors: set[int] = set()
    built_ins: set[int] = set()
    targets: dict[int, int] = {}  # of pointer types
    constants: dict[int, int] = {}
    lanes: dict[int, tuple[int, int, int]] = {}  # by pointer: the variable, its vector type, and an offset in bytes
    kept: list[list[int]] = []
    for instruction in _instructions(words):
        code, operands = instruction[0] & 0xFFFF, instruction[1:]
        if code == _DECORATE and operands[1] == _BUILT_IN:
            built_ins.add(operands[0])
        elif code == _TYPE_INT:
            sizes[operands[0]] = operands[1] // 8
        elif code == _TYPE_VECTOR:
            vectors.add(operands[0])
        elif code == _TYPE_POINTER:
            targets[operands[0]] = operands[2]
        elif code == _CONSTANT:
            constants[operands[1]] = operands[2]
        elif code == _VARIABLE and operands[1] in built_ins and targets[operands[0]] in vectors:
            lanes[operands[1]] = operands[1], targets[operands[0]], 0
        elif code in (_BITCAST, *_POINTER_STEPS) and operands[2] in lanes:
            variable, vector, offset = lanes[operands[2]]
            steps = sum(constants[step] for step in operands[3:])
            lanes[operands[1]] = variable, vector, offset + (steps and steps * sizes[targets[operands[0]]])
            continue
        elif code == _LOAD and operands[2] in lanes and operands[0] in sizes:
            variable, vector, offset = lanes[operands[2]]
            whole, words[_BOUND] = words[_BOUND], words[_BOUND] + 1
            kept.append([4 << 16 | _LOAD, vector, whole, variable])
            instruction = [5 << 16 | _EXTRACT, operands[0], operands[1], whole, offset // sizes[operands[0]]]
        kept.append(instruction)
    gone = {pointer for pointer, (variable, _, _) in lanes.items() if pointer != variable}
    kept = [each for each in kept if each[0] & 0xFFFF not in (_NAME, _DECORATE) or each[1] not in gone]
    return (words[:_HEADER_WORDS] + array("I", (word for instruction in kept for word in instruction))).tobytes()


def _instructions(words: "array[int]") -> Iterator[list[int]]:
    position = _HEADER_WORDS
    while position < len(words):
        length = max(1, words[position] >> 16)
        yield words[position : position + length].tolist()
        position += length
