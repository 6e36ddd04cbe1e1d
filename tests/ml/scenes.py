"""Generated scenes whose motion is known exactly."""

import av
import cv2
import numpy as np

from ml.video.decode import Video

SIZE = 320, 240


def texture(seed, width=900, height=500):
    noise = np.random.default_rng(seed).uniform(0, 255, (height // 8, width // 8, 3)).astype(np.uint8)
    return cv2.resize(noise, (width, height), interpolation=cv2.INTER_CUBIC)


def draw(pan=0.0, blocks=(), seed=0):
    """A textured wall seen `pan` pixels along, with a textured 40 by 90 block at each (x, y) of the wall."""
    image = cv2.warpAffine(texture(seed), np.float32([[1, 0, -pan], [0, 1, 0]]), SIZE)
    for number, (x, y) in enumerate(blocks):
        place = np.float32([[1, 0, x - pan], [0, 1, y]])
        block = texture(100 + number, 40, 90) // 3
        block[..., number % 3] += 150
        covered = cv2.warpAffine(np.ones((90, 40), np.uint8), place, SIZE, flags=cv2.INTER_NEAREST)
        np.copyto(image, cv2.warpAffine(block, place, SIZE), where=covered[..., None] > 0)
    return image


def film(path, picture_at, seconds, fps=15):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", fps, {"crf": "12", "preset": "ultrafast"})
        stream.height, stream.width = picture_at(0).shape[:2]
        for index in range(round(seconds * fps)):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture_at(index / fps), "rgb24")))
        container.mux(stream.encode())
    return Video(path)
