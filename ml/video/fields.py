"""Deinterlacing. An interlaced frame holds two moments in alternate lines, so whatever moves in it is combed."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, groupby

import av
from av import VideoFrame
from av.filter import Graph

from ml.video.reader import Decoded

LEAST_SIDE = 16  # the filter needs a few lines of each field


def deinterlaced(frames: Iterator[Decoded]) -> Iterator[Decoded]:
    """One frame for each, showing its earlier moment. Progressive frames are not touched."""
    for _, alike in groupby(frames, lambda each: layout_of(each.frame)):
        yield from _from_first_interlaced(alike)


def _from_first_interlaced(alike: Iterator[Decoded]) -> Iterator[Decoded]:
    for each in alike:
        if each.frame.interlaced_frame and min(each.frame.width, each.frame.height) >= LEAST_SIDE:
            yield from _filtered(each.frame, chain([each], alike))
        else:
            yield each


def layout_of(frame: VideoFrame) -> tuple[int, int, str]:
    return frame.width, frame.height, frame.format.name


def _filtered(like: VideoFrame, frames: Iterator[Decoded]) -> Iterator[Decoded]:
    graph = Graph()
    graph.threads = 1
    source = graph.add_buffer(width=like.width, height=like.height, format=like.format, time_base=like.time_base)
    graph.link_nodes(source, graph.add("bwdif", "mode=send_frame:deint=interlaced"), graph.add("buffersink"))
    graph.configure()
    waiting: deque[Decoded] = deque()
    for each in chain(frames, [None]):
        if each:
            waiting.append(each)
        graph.vpush(each.frame if each else None)
        while waiting:
            try:
                frame = graph.vpull()
            except (av.BlockingIOError, av.EOFError):
                break
            yield replace(waiting.popleft(), frame=frame)
