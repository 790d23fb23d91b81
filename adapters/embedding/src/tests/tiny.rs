//! A tiny BERT with made-up weights.

use std::fs;
use std::path::Path;

use safetensors::tensor::{Dtype, TensorView};
use serde_json::json;
use tempfile::{TempDir, tempdir};

const WIDTH: usize = 8;
const WIDE: usize = 12;

fn shapes() -> Vec<(String, Vec<usize>)> {
    let tables = [("word", 6), ("position", 128), ("token_type", 2)];
    let table = |(name, rows)| {
        (
            format!("embeddings.{name}_embeddings.weight"),
            vec![rows, WIDTH],
        )
    };
    let mut shapes = tables.map(table).to_vec();
    for (name, shape) in [
        ("embeddings.LayerNorm", &[WIDTH][..]),
        ("encoder.layer.0.attention.self.query", &[WIDTH, WIDTH]),
        ("encoder.layer.0.attention.self.key", &[WIDTH, WIDTH]),
        ("encoder.layer.0.attention.self.value", &[WIDTH, WIDTH]),
        ("encoder.layer.0.attention.output.dense", &[WIDTH, WIDTH]),
        ("encoder.layer.0.attention.output.LayerNorm", &[WIDTH]),
        ("encoder.layer.0.intermediate.dense", &[WIDE, WIDTH]),
        ("encoder.layer.0.output.dense", &[WIDTH, WIDE]),
        ("encoder.layer.0.output.LayerNorm", &[WIDTH]),
    ] {
        shapes.push((format!("{name}.weight"), shape.to_vec()));
        shapes.push((format!("{name}.bias"), vec![shape[0]]));
    }
    shapes
}

/// Each `seed` gives another model.
pub fn write_weights(folder: &Path, seed: u32) {
    let mut values = (seed..).map(|n| (n * n % 101) as f32 / 101.0 - 0.5);
    let mut tensors = Vec::new();
    for (name, shape) in shapes() {
        let floats = values.by_ref().take(shape.iter().product());
        let bytes: Vec<u8> = floats.flat_map(f32::to_le_bytes).collect();
        tensors.push((name, shape, bytes));
    }
    let views = tensors.iter().map(|(name, shape, bytes)| {
        let view = TensorView::new(Dtype::F32, shape.clone(), bytes);
        (name, view.unwrap())
    });
    let file = safetensors::serialize(views, None).unwrap();
    fs::write(folder.join("model.safetensors"), file).unwrap();
}

pub fn tiny_model() -> TempDir {
    let folder = tempdir().unwrap();
    let config = json!({
        "model_type": "bert", "hidden_act": "gelu", "hidden_size": WIDTH, "intermediate_size": WIDE,
        "num_attention_heads": 2, "num_hidden_layers": 1, "layer_norm_eps": 1e-12,
    });
    let vocabulary = json!({"[UNK]": 0, "list": 1, "units": 2, "find": 3, "people": 4, ".": 5});
    let tokenizer = json!({
        "version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "Whitespace"},
        "model": {
            "type": "WordPiece", "vocab": vocabulary, "unk_token": "[UNK]",
            "continuing_subword_prefix": "##", "max_input_chars_per_word": 100,
        },
    });
    fs::write(folder.path().join("config.json"), config.to_string()).unwrap();
    fs::write(folder.path().join("tokenizer.json"), tokenizer.to_string()).unwrap();
    write_weights(folder.path(), 0);
    folder
}
