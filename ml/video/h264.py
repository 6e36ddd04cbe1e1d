"""Just enough of H.264's framing to tell, without decoding, whether a browser will get through a copied stream."""

from collections.abc import Iterator

from av import Packet
from av.video.stream import VideoStream

SEQUENCE_HEADER = 7  # the type of unit that gives the picture's size and format
START_CODE = b"\0\0\1"
HEADERS_WITHIN_BYTES = 4096


def is_plain(packet: "Packet[VideoStream]", setup: bytes) -> bool:
    """Whether the packet is framed soundly and keeps to the size and format in `setup`, the stream's extradata."""
    if packet.is_corrupt or packet.has_sidedata("new_extradata"):
        return False
    data = memoryview(packet)
    if setup[:1] == b"\1":  # as in MP4 and Matroska, each unit follows its length
        units = list(_units(data, 1 + setup[4] % 4))
    else:
        units = [memoryview(unit) for unit in bytes(data[:HEADERS_WITHIN_BYTES]).split(START_CODE)[1:] if unit]
    return all(unit and (unit[0] % 32 != SEQUENCE_HEADER or bytes(unit).rstrip(b"\0") in setup) for unit in units)


def _units(data: memoryview, length_bytes: int) -> Iterator[memoryview]:
    """An empty unit marks a length that cannot be right."""
    while data:
        length, data = int.from_bytes(data[:length_bytes]), data[length_bytes:]
        if not 0 < length <= len(data):
            yield data[:0]
            return
        yield data[:length]
        data = data[length:]
