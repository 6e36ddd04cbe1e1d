"""The channel layer on Redis. It only rings, so a socket goes on by its timer while Redis is away."""

import asyncio
from contextlib import suppress
from typing import Any

from channels_redis.core import RedisChannelLayer
from redis import RedisError

RETRY_S = 2


class ForgivingLayer(RedisChannelLayer):  # type: ignore[misc]
    async def receive(self, channel: str) -> Any:
        while True:
            try:
                return await super().receive(channel)
            except RedisError:
                await asyncio.sleep(RETRY_S)

    async def group_add(self, group: str, channel: str) -> None:
        with suppress(RedisError):
            await super().group_add(group, channel)

    async def group_discard(self, group: str, channel: str) -> None:
        with suppress(RedisError):
            await super().group_discard(group, channel)
