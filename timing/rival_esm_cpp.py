"""esm-cpp's int8 forward pass, logits only. `engine.py` runs this in esm-cpp's own environment."""

import resource
import sys
import time

import esm_cpp


def main(weights: str, *windows: str) -> None:
    started = time.perf_counter()
    model, tokenizer = esm_cpp.Model.load_from_safetensors(weights), esm_cpp.Tokenizer()
    model.quantize_weights()
    batch = [tokenizer.encode(window) for window in windows]
    loaded = time.perf_counter()
    model.forward(batch[0])
    each = (warm := time.perf_counter()) - loaded
    if each < 2:  # on a CPU that it has no kernels for, one window is enough
        model.forward_scheduled(batch)
        each = (time.perf_counter() - warm) / len(batch)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    print(
        f"esm-cpp int8, logits only: {1000 * each:.0f} ms a window, "
        f"start-up {loaded - started:.1f} s, peak {peak:.1f} GB"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
