"""Masks: arrays of 0 and 1."""

import cv2
import numpy as np

from ml.video.picture import Image

DISC = np.asarray(cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (3, 3)), np.uint8)


def closed(mask: Image, pixels: int = 1) -> Image:
    """Without gaps up to twice this wide."""
    return np.asarray(cv2.morphologyEx(mask, cv2.MORPH_CLOSE, DISC, iterations=pixels), np.uint8)


def grown(mask: Image, pixels: int) -> Image:
    return np.asarray(cv2.dilate(mask, DISC, iterations=pixels), np.uint8)


def filled(mask: Image) -> Image:
    outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return np.asarray(cv2.drawContours(np.zeros_like(mask), outlines, -1, (1,), cv2.FILLED), np.uint8)


def heaviest_parts(mask: Image, weights: np.ndarray, share: float) -> Image:
    """The connected parts that hold some weight, and at least this share of what the heaviest holds."""
    count, parts = cv2.connectedComponents(mask)
    held = np.bincount(parts.ravel(), weights.ravel(), count)
    held[0] = 0
    return np.asarray((held > 0) & (held >= share * held.max()), np.uint8).take(parts.astype(np.intp))
