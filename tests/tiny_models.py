"""Hub models small enough for tests, written with no download."""

import json
import tempfile
from functools import cache
from pathlib import Path
from string import ascii_lowercase

import torch

from tests.factories import COLOURS
from training.bodies.towers import quiet_transformers

SIZE, WIDTH = 32, 32
SYNONYMS = {"red": "apple", "green": "lime", "purple": "plum"}
WORDS = ["<pad>", "<eos>", "<unk>", *COLOURS, *SYNONYMS]
TOWER = {
    "hidden_size": WIDTH,
    "intermediate_size": WIDTH,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
}


def write_tiny_siglip(folder, seed=0):
    """A two-tower model for 32 px images, laid out as on the hub. Each seed gives other features.

    Anywhere in a text, it reads "apple" or "red", "lime" or "green", and "plum" or "purple" as the
    squares of `write_photos`. All texts without those words get one vector, which favours none.
    """
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in _siglip_files(seed).items():
        (folder / name).write_bytes(content)
    return folder


def write_random_model(folder, model, processor):
    """Save `model` with weights large enough for every layer to show in its output."""
    generator = torch.Generator().manual_seed(0)
    for name, parameter in model.named_parameters():
        centre = 1.0 if "norm" in name and name.endswith("weight") else 0.0
        torch.nn.init.normal_(parameter, centre, 0.2, generator)
    with quiet_transformers():
        model.eval().save_pretrained(folder)
        processor.save_pretrained(folder)
    return Path(folder)


def write_random_clip(folder):
    """A CLIP for 32 px images that knows nothing, with its tokenizer in the older two files."""
    with quiet_transformers() as transformers:
        letters = [*ascii_lowercase, *(f"{letter}</w>" for letter in ascii_lowercase)]
        words = [*letters, "<|startoftext|>", "<|endoftext|>"]
        ends = {"bos_token_id": len(words) - 2, "eos_token_id": len(words) - 1}
        config = transformers.CLIPConfig(
            text_config={**TOWER, **ends, "vocab_size": len(words)},
            vision_config={**TOWER, "image_size": SIZE, "patch_size": 8},
            projection_dim=12,
        )
        processor = transformers.CLIPImageProcessor(size=SIZE, crop_size=SIZE)
        folder = write_random_model(folder, transformers.CLIPModel(config), processor)
    (folder / "vocab.json").write_text(json.dumps({word: n for n, word in enumerate(words)}))
    (folder / "merges.txt").write_text("#version: 0.2\n")
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "CLIPTokenizer"}')
    return folder


def word_tokenizer():
    """Like SigLIP 2's: it minds case, ends each text with <eos>, and pads with token 0."""
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import PreTrainedTokenizerFast

    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing(
        single="$A <eos>", special_tokens=[("<eos>", 1)]
    )
    return PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, pad_token="<pad>", eos_token="<eos>", unk_token="<unk>"
    )


@cache
def _siglip_files(seed):
    with (
        quiet_transformers() as transformers,
        torch.random.fork_rng(devices=[]),
        torch.no_grad(),
        tempfile.TemporaryDirectory() as folder,
    ):
        torch.default_generator.manual_seed(seed)
        config = transformers.SiglipConfig(
            text_config={**TOWER, "vocab_size": len(WORDS), "bos_token_id": 0, "eos_token_id": 1},
            vision_config={**TOWER, "image_size": SIZE, "patch_size": 8},
        )
        model = transformers.SiglipModel(config).eval()
        _teach_words(model.text_model, _colour_features(model.vision_model))
        model.save_pretrained(folder)
        word_tokenizer().save_pretrained(folder)
        processor = transformers.SiglipImageProcessor(size={"height": SIZE, "width": SIZE})
        processor.save_pretrained(folder)
        return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


def _colour_features(tower):
    """[3, WIDTH] of unit length."""
    squares = torch.tensor(list(COLOURS.values()))[:, :, None, None].expand(-1, -1, SIZE, SIZE)
    return torch.nn.functional.normalize(tower(squares / 127.5 - 1).pooler_output)


def _teach_words(tower, targets):
    """Wires the tower to average the words that it knows, and to map each to its target."""
    for name, parameter in tower.named_parameters():
        parameter.fill_("norm" in name and name.endswith("weight"))
    attention = tower.encoder.layers[0].self_attn
    attention.v_proj.weight.copy_(torch.eye(WIDTH))
    attention.out_proj.weight.copy_(torch.eye(WIDTH))
    codes = torch.nn.functional.layer_norm(torch.eye(WIDTH)[:3], [WIDTH])
    for word in (*COLOURS, *SYNONYMS):
        code = codes[list(COLOURS).index(SYNONYMS.get(word, word))]
        tower.embeddings.token_embedding.weight[WORDS.index(word)] = code
    neutral = torch.linalg.pinv(targets).sum(dim=1)  # Equally near to all three.
    tower.head.bias.copy_(neutral)
    tower.head.weight.copy_((torch.linalg.pinv(codes) @ (targets - neutral)).T)
