"""The reader's questions a second, beside stock fp32 transformers with the same weights.

python benchmarks/answer_speed.py $DATA/labelled/tips/ja.dev.jsonl:200 [--threads 1]
"""

import argparse
import time
from dataclasses import replace

import torch
import transformers

from toikake.core.manifest import read_manifest
from toikake.core.models import shipped_model
from toikake.core.scores import mean
from toikake.encoder.hub import WEIGHTS, backbone_file
from toikake.tipqa.evaluation.gold import read_gold
from toikake.tipqa.evaluation.metrics import grade
from toikake.tipqa.evaluation.systems import reader_system
from toikake.tipqa.model.reader import Reader, load_reader


def on_stock_transformers(reader: Reader) -> Reader:
    """The same reader with its adapter merged into a plain `AutoModel`."""
    backbone = read_manifest(shipped_model("answers")).backbone
    model = transformers.AutoModel.from_pretrained(
        backbone_file(backbone, WEIGHTS).parent, add_pooling_layer=False, dtype=torch.float32
    ).eval()
    adapter = {name: torch.from_numpy(value) for name, value in reader.model.adapter.items()}
    for name, module in model.named_modules():
        if isinstance(module, torch.nn.Linear):
            down, up = (adapter[f"encoder.{name}.lora_{part}.default.weight"] for part in "AB")
            module.weight.data += up @ down

    @torch.inference_mode()
    def encode(ids, marks):
        vectors = model.get_input_embeddings()(torch.tensor(ids)) + adapter["marks.weight"][marks]
        return model(inputs_embeds=vectors[None]).last_hidden_state[0].numpy()

    return replace(reader, model=replace(reader.model, encode=encode))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", help="labelled posts or a SQuAD file; FILE:N takes N questions")
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.set_num_threads(arguments.threads)
    questions = read_gold([arguments.file])[0].questions
    ours = load_reader(threads=arguments.threads)
    systems = {
        "toikake, int8": reader_system(ours),
        "transformers, fp32": reader_system(on_stock_transformers(ours)),
    }
    # On one thread, CPU time is the time taken, whatever else the machine is doing.
    clock = time.process_time if arguments.threads == 1 else time.perf_counter
    seconds, scores = dict.fromkeys(systems, 0.0), {name: [] for name in systems}
    for system in systems.values():
        system(questions[0])  # warm up
    for start in range(0, len(questions), 25):  # in turns, so that both meet the same load
        for name, system in systems.items():
            started = clock()
            scores[name] += [grade(q, system(q)).overlap_f1 for q in questions[start : start + 25]]
            seconds[name] += clock() - started
    for name in systems:
        speed = len(questions) / seconds[name]
        print(f"{name:<20}{speed:6.1f} questions/s   overlap F1 {mean(scores[name]):.3f}")
    print(f"ratio {seconds['transformers, fp32'] / seconds['toikake, int8']:.2f}")


if __name__ == "__main__":
    main()
