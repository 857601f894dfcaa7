"""Times RapidOCR, with its default models, on each picture named on standard input."""

import sys
import time

import numpy as np
from PIL import Image
from rapidocr import RapidOCR


def main() -> None:
    engine = RapidOCR(params={"Global.log_level": "error"})
    for line in sys.stdin:
        pixels = np.ascontiguousarray(np.array(Image.open(line.strip()).convert("RGB"))[:, :, ::-1])
        start = time.perf_counter()
        engine(pixels)
        print((time.perf_counter() - start) * 1000, flush=True)


if __name__ == "__main__":
    main()
