"""Deflate64, which Windows and 7-Zip write and Python's zipfile cannot read.

It is RFC 1951 with a 64 KB window: two more distance codes, and 16 extra bits on the last length code.
"""

from collections.abc import Callable, Sequence

_Code = tuple[list[tuple[int, int] | None], int]  # (symbol, bits used) by the next bits; the longest code
_END_OF_BLOCK = 256
_CODE_LENGTH_ORDER = (16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15)


def _ranges(start: int, extra_bits: Sequence[int]) -> list[tuple[int, int]]:
    ranges = []
    for bits in extra_bits:
        ranges.append((start, bits))
        start += 1 << bits
    return ranges


_LENGTHS = [*_ranges(3, [max(0, index // 4 - 1) for index in range(28)]), (3, 16)]
_DISTANCES = _ranges(1, [max(0, index // 2 - 1) for index in range(32)])


class _BitReader:
    def __init__(self, data: bytes) -> None:
        self.data, self.position = data, 0

    def peek(self, count: int) -> int:
        start = self.position >> 3
        if start >= len(self.data) and count:
            raise ValueError("the data stops short")
        bits = int.from_bytes(self.data[start : start + 4], "little") >> (self.position & 7)
        return bits & ((1 << count) - 1)

    def take(self, count: int) -> int:
        value = self.peek(count)
        self.position += count
        return value

    def symbol(self, code: _Code) -> int:
        entry = code[0][self.peek(code[1])]
        if entry is None:
            raise ValueError("an unknown code")
        self.position += entry[1]
        return entry[0]


def _huffman(lengths: Sequence[int]) -> _Code:
    longest = max(lengths)
    table: list[tuple[int, int] | None] = [None] * (1 << longest)
    code = previous = 0
    for length, symbol in sorted((length, symbol) for symbol, length in enumerate(lengths) if length):
        code <<= length - previous
        first = int(f"{code:0{length}b}"[::-1], 2)
        table[first :: 1 << length] = [(symbol, length)] * (1 << (longest - length))
        code, previous = code + 1, length
    return table, longest


def _block_codes(bits: _BitReader) -> tuple[_Code, _Code]:
    """Read a dynamic block's Huffman codes for literals and for distances."""
    literals, distances, given = bits.take(5) + 257, bits.take(5) + 1, bits.take(4) + 4
    by_symbol = {symbol: bits.take(3) for symbol in _CODE_LENGTH_ORDER[:given]}
    code = _huffman([by_symbol.get(symbol, 0) for symbol in range(19)])
    lengths: list[int] = []
    while len(lengths) < literals + distances:
        symbol = bits.symbol(code)
        if symbol < 16:
            lengths.append(symbol)
        elif symbol == 16:
            lengths += [lengths[-1]] * (3 + bits.take(2))
        else:
            lengths += [0] * (3 + bits.take(3) if symbol == 17 else 11 + bits.take(7))
    return _huffman(lengths[:literals]), _huffman(lengths[literals:])


def _inflate_block(bits: _BitReader, literals: _Code, distances: _Code, out: bytearray, size: int) -> None:
    while len(out) <= size and (symbol := bits.symbol(literals)) != _END_OF_BLOCK:
        if symbol < _END_OF_BLOCK:
            out.append(symbol)
            continue
        base, extra = _LENGTHS[symbol - 257]
        length = base + bits.take(extra)
        base, extra = _DISTANCES[bits.symbol(distances)]
        distance = base + bits.take(extra)
        if distance > len(out):
            raise ValueError("a reference to before the start")
        start = len(out) - distance
        out += (out[start : start + length] * (length // distance + 1))[:length]


def inflate(data: bytes, size: int, between_blocks: Callable[[], None] = lambda: None) -> bytes:
    """The `size` bytes that `data` holds. Raises ValueError where it holds anything else."""
    bits, out, is_last = _BitReader(data), bytearray(), 0
    try:
        while not is_last and len(out) <= size:
            between_blocks()
            is_last, kind = bits.take(1), bits.take(2)
            if kind == 0:
                start = (bits.position + 7) // 8 + 4
                end = start + int.from_bytes(data[start - 4 : start - 2], "little")
                out += data[start:end]
                bits.position = 8 * end
            elif kind == 1:
                fixed = _huffman([8] * 144 + [9] * 112 + [7] * 24 + [8] * 8)
                _inflate_block(bits, fixed, _huffman([5] * 32), out, size)
            elif kind == 2:
                _inflate_block(bits, *_block_codes(bits), out, size)
            else:
                raise ValueError("an unknown kind of block")
    except IndexError as error:
        raise ValueError("an unknown code") from error
    if len(out) != size:
        raise ValueError("the wrong size")
    return bytes(out)
