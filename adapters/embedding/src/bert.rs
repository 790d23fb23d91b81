//! The BERT encoder, on rten's SIMD kernels.
//!
//! A message is a dozen tokens, so a general framework spends most of its time repacking weights.
//! Here they are packed once. The texts of a batch are laid end to end, with no padding. The
//! vocabulary is four fifths of a multilingual model, and stays on disk.

use anyhow::{Result, ensure};
use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquare, SumSquareSub};
use serde::Deserialize;

use crate::weights::Weights;

const WORDS: &str = "embeddings.word_embeddings.weight";
const POSITIONS: &str = "embeddings.position_embeddings.weight";
const SEGMENTS: &str = "embeddings.token_type_embeddings.weight";

#[derive(Deserialize)]
pub struct Config {
    model_type: String,
    hidden_act: String,
    hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    layer_norm_eps: f32,
}

pub struct Bert {
    weights: Weights,
    width: usize,
    segment: Vec<f32>,
    norm: Norm,
    layers: Vec<Layer>,
}

impl Bert {
    pub fn load(config: &Config, weights: Weights) -> Result<Self> {
        let width = config.hidden_size;
        ensure!(
            config.model_type == "bert" && config.hidden_act == "gelu",
            "only BERT models with GELU are supported"
        );
        ensure!(
            width > 0 && width.is_multiple_of(config.num_attention_heads),
            "the attention heads do not divide the hidden size"
        );
        let layers = (0..config.num_hidden_layers).map(|n| Layer::load(config, &weights, n));
        Ok(Self {
            width,
            layers: layers.collect::<Result<_>>()?,
            segment: weights.row(SEGMENTS, 0, width)?,
            norm: Norm::load(config, &weights, "embeddings.LayerNorm")?,
            weights,
        })
    }

    /// For each text, the mean of its tokens' final states, at length 1.
    pub fn embed(&self, texts: &[Vec<u32>]) -> Result<Vec<Vec<f32>>> {
        let lengths: Vec<usize> = texts.iter().map(Vec::len).collect();
        let mut states = Vec::new();
        for (position, &token) in texts.iter().flat_map(|text| text.iter().enumerate()) {
            let mut state = self.weights.row(WORDS, token as usize, self.width)?;
            add(
                &mut state,
                &self.weights.row(POSITIONS, position, self.width)?,
            );
            add(&mut state, &self.segment);
            states.extend(state);
        }
        self.norm.apply(&mut states);
        for layer in &self.layers {
            states = layer.apply(&states, &lengths)?;
        }

        let mut tokens = states.chunks(self.width);
        let pool = |&length: &usize| {
            let mut sum = vec![0.0; self.width];
            for token in tokens.by_ref().take(length) {
                add(&mut sum, token);
            }
            let norm = SumSquare::new(&sum).dispatch().sqrt().max(f32::EPSILON);
            sum.iter().map(|value| value / norm).collect()
        };
        Ok(lengths.iter().map(pool).collect())
    }
}

struct Layer {
    width: usize,
    head_width: usize,
    query: Linear,
    key: Linear,
    value: Linear,
    merge: Linear,
    attention_norm: Norm,
    expand: Linear,
    contract: Linear,
    output_norm: Norm,
}

impl Layer {
    fn load(config: &Config, weights: &Weights, number: usize) -> Result<Self> {
        let (width, wide) = (config.hidden_size, config.intermediate_size);
        let name = |part: &str| format!("encoder.layer.{number}.{part}");
        let linear = |part, inputs, outputs| Linear::load(weights, &name(part), inputs, outputs);
        let norm = |part| Norm::load(config, weights, &name(part));
        Ok(Self {
            width,
            head_width: width / config.num_attention_heads,
            query: linear("attention.self.query", width, width)?,
            key: linear("attention.self.key", width, width)?,
            value: linear("attention.self.value", width, width)?,
            merge: linear("attention.output.dense", width, width)?,
            attention_norm: norm("attention.output.LayerNorm")?,
            expand: linear("intermediate.dense", width, wide)?,
            contract: linear("output.dense", wide, width)?,
            output_norm: norm("output.LayerNorm")?,
        })
    }

    fn apply(&self, states: &[f32], lengths: &[usize]) -> Result<Vec<f32>> {
        let mut attended = self.merge.apply(&self.attend(states, lengths)?)?;
        add(&mut attended, states);
        self.attention_norm.apply(&mut attended);

        let mut expanded = self.expand.apply(&attended)?;
        Gelu {}.map_mut(&mut expanded);
        let mut output = self.contract.apply(&expanded)?;
        add(&mut output, &attended);
        self.output_norm.apply(&mut output);
        Ok(output)
    }

    /// Each token attends only to those of its own text.
    fn attend(&self, states: &[f32], lengths: &[usize]) -> Result<Vec<f32>> {
        let queries = self.query.apply(states)?;
        let keys = self.key.apply(states)?;
        let values = self.value.apply(states)?;

        let mut attended = vec![0.0; states.len()];
        let mut text_start = 0;
        for &tokens in lengths.iter().filter(|&&tokens| tokens > 0) {
            for start in (text_start..text_start + self.width).step_by(self.head_width) {
                let parts = [&queries, &keys, &values].map(|all| &all[start..]);
                let head = self.attend_in_head(parts, tokens)?;
                let rows = attended[start..].chunks_mut(self.width);
                for (row, part) in rows.zip(head.chunks(self.head_width)) {
                    row[..self.head_width].copy_from_slice(part);
                }
            }
            text_start += tokens * self.width;
        }
        Ok(attended)
    }

    /// The queries, keys and values each start at the head's first column.
    fn attend_in_head(&self, parts: [&[f32]; 3], tokens: usize) -> Result<Vec<f32>> {
        let (shape, strides) = ([tokens, self.head_width], [self.width, 1]);
        let [queries, keys, values] =
            parts.map(|part| Matrix::from_slice_with_strides(shape, part, strides));
        let scaled = GemmOptions {
            alpha: (self.head_width as f32).sqrt().recip(),
            ..GemmOptions::default()
        };
        let keys = keys?;
        let mut shares = product(queries?, GemmInputB::Unpacked(keys.transposed()), scaled)?;
        for row in shares.chunks_mut(tokens) {
            Softmax::new_mut(row).dispatch();
        }
        let shares = Matrix::from_data([tokens, tokens], shares.as_slice());
        product(
            shares,
            GemmInputB::Unpacked(values?),
            GemmOptions::default(),
        )
    }
}

struct Linear {
    inputs: usize,
    weight: PackedBMatrix<f32>,
    bias: Vec<f32>,
}

impl Linear {
    fn load(weights: &Weights, name: &str, inputs: usize, outputs: usize) -> Result<Self> {
        let weight = weights.tensor(&format!("{name}.weight"), &[outputs, inputs])?;
        let weight = Matrix::from_data([outputs, inputs], weight.as_slice());
        Ok(Self {
            inputs,
            weight: GemmExecutor::<f32>::new().prepack_b(weight.transposed()),
            bias: weights.tensor(&format!("{name}.bias"), &[outputs])?,
        })
    }

    fn apply(&self, states: &[f32]) -> Result<Vec<f32>> {
        let states = Matrix::from_data([states.len() / self.inputs, self.inputs], states);
        let biased = GemmOptions {
            bias: Some(BiasVector::Row(&self.bias)),
            ..GemmOptions::default()
        };
        product(states, GemmInputB::Packed(&self.weight), biased)
    }
}

struct Norm {
    scale: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl Norm {
    fn load(config: &Config, weights: &Weights, name: &str) -> Result<Self> {
        Ok(Self {
            scale: weights.tensor(&format!("{name}.weight"), &[config.hidden_size])?,
            bias: weights.tensor(&format!("{name}.bias"), &[config.hidden_size])?,
            epsilon: config.layer_norm_eps,
        })
    }

    fn apply(&self, states: &mut [f32]) {
        let width = self.scale.len();
        for state in states.chunks_mut(width) {
            let mean = Sum::new(state).dispatch() / width as f32;
            let variance = SumSquareSub::new(state, mean).dispatch() / width as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                element_bias: Some(&self.bias),
                ..NormalizeOptions::default()
            };
            Normalize::new_mut(state, options).dispatch();
        }
    }
}

fn product(a: Matrix, b: GemmInputB<f32>, options: GemmOptions<f32, f32, f32>) -> Result<Vec<f32>> {
    let a = GemmInputA::Unpacked(a);
    let mut product = vec![0.0; a.rows() * b.cols()];
    GemmExecutor::<f32>::new().gemm(&mut product, a, b, options)?;
    Ok(product)
}

fn add(sum: &mut [f32], term: &[f32]) {
    for (sum, term) in sum.iter_mut().zip(term) {
        *sum += term;
    }
}
