"""Times `llm` on UW's test events against a plain loop with the same client, on a loopback server with a fixed delay.

    python -m benchmarks.llm_speed [--items 400] [--delay 0.2]

The store must hold `uw`. Our side is a whole `uf.run`, with its planning, cache and scoring. The loop only sends.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path
from typing import Any

import openai

import unified_factuality as uf
from benchmarks.chat_server import serving


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=400)
    parser.add_argument("--delay", type=float, default=0.2)
    arguments = parser.parse_args()

    def answer(request: dict[str, Any]) -> str:
        time.sleep(arguments.delay)
        return "3"

    with serving(answer) as server, tempfile.TemporaryDirectory() as folder:
        os.environ["UF_CACHE"] = folder

        def ours(results: str) -> float:
            start = time.perf_counter()
            settings = {"url": server.url, "model": "m"}
            uf.run("llm", "uw", settings=settings, sample=arguments.items, results=Path(folder, results))
            return time.perf_counter() - start

        first, cached = ours("first"), ours("second")
        requests, start = list(server.requests), time.perf_counter()
        with openai.OpenAI(base_url=server.url, api_key="none") as client:
            for request in requests:
                client.chat.completions.create(**request)
        loop = time.perf_counter() - start
    print(f"{len(requests)} requests, {arguments.delay} s each")
    print(
        f"plain loop {loop:.1f} s; llm {first:.1f} s, {loop / first:.1f} times as fast; from its cache {cached:.1f} s"
    )


if __name__ == "__main__":
    main()
