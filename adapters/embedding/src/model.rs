//! From texts to vectors: tokenise, encode, and take the mean over the tokens.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use tokenizers::{EncodeOptions, Override, Tokenizer, TruncationParams};
use tokio::task::spawn_blocking;

use crate::bert::Bert;
use crate::weights::Weights;

const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "model.safetensors";
pub const FILES: [&str; 3] = [CONFIG, TOKENIZER, WEIGHTS];

/// The default model was trained on texts of this length. The cost of attention grows with its
/// square.
const MAX_TOKENS: usize = 128;
/// More than `MAX_TOKENS` can cover, so the rest of a long text is not even tokenised.
const MAX_BYTES: usize = 2_000;
const TEXTS_AT_ONCE: usize = 16;

pub struct Model {
    tokenizer: Tokenizer,
    bert: Bert,
    pub fingerprint: Vec<u8>,
}

pub(crate) async fn open_folder(folder: &Path) -> Result<Model> {
    let folder = folder.to_owned();
    let open = move || Model::open(&folder).with_context(|| folder.display().to_string());
    spawn_blocking(open).await?
}

impl Model {
    pub fn open(folder: &Path) -> Result<Self> {
        let config = fs::read(folder.join(CONFIG)).context(CONFIG)?;
        let config = serde_json::from_slice(&config).context(CONFIG)?;
        let tokenizer = tokenizers::from_file(folder.join(TOKENIZER));
        let weights = Weights::open(&folder.join(WEIGHTS)).context(WEIGHTS)?;
        let mut model = Self {
            tokenizer: tokenizer.map_err(|error| anyhow!("{TOKENIZER}: {error}"))?,
            bert: Bert::load(&config, weights).context(WEIGHTS)?,
            fingerprint: Vec::new(),
        };
        model.fingerprint = model.reading_of_a_fixed_text()?;
        Ok(model)
    }

    /// It depends on the tokeniser, the weights and this code, and costs less than hashing them.
    /// It is rounded, since processors differ in the last digits.
    fn reading_of_a_fixed_text(&self) -> Result<Vec<u8>> {
        let text = "Find people. ¿Cuál es el saldo de la unidad 4B?".to_owned();
        let percent = |value: &f32| ((value * 100.0).round() as i8).cast_unsigned();
        Ok(self.embed(&[text])?.concat().iter().map(percent).collect())
    }

    pub fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>> {
        let mut vectors = Vec::with_capacity(texts.len());
        for batch in texts.chunks(TEXTS_AT_ONCE) {
            vectors.extend(self.bert.embed(&self.tokenise(batch)?)?);
        }
        Ok(vectors)
    }

    fn tokenise(&self, texts: &[String]) -> Result<Vec<Vec<u32>>> {
        let mut truncation = TruncationParams::default();
        truncation.max_length = MAX_TOKENS;
        let mut options = EncodeOptions::default();
        options.padding = Override::Off;
        options.truncation = Override::With(truncation);
        let openings: Vec<&str> = texts
            .iter()
            .map(|text| &text[..text.floor_char_boundary(MAX_BYTES)])
            .collect();
        // The cause could quote the text, and errors are logged.
        let encodings = self.tokenizer.encode(openings, &options).wait();
        let encodings = encodings.map_err(|_| anyhow!("a text could not be tokenised"))?;
        Ok(encodings.iter().map(|it| it.ids().to_vec()).collect())
    }
}
