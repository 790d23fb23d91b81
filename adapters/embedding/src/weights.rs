//! A safetensors file, read a tensor or a row at a time.

use std::fs::File;
use std::io::Read;
use std::os::unix::fs::FileExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use safetensors::tensor::{Dtype, Metadata, TensorInfo};

pub struct Weights {
    file: File,
    metadata: Metadata,
    data_start: u64,
}

impl Weights {
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = File::open(path)?;
        let mut length = [0; size_of::<u64>()];
        file.read_exact(&mut length)?;
        let header_bytes = u64::from_le_bytes(length);
        let header = std::io::BufReader::new((&file).take(header_bytes));
        Ok(Self {
            metadata: serde_json::from_reader(header)?,
            data_start: header_bytes.saturating_add(length.len() as u64),
            file,
        })
    }

    pub fn tensor(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let info = self.info(name)?;
        ensure!(info.shape == shape, "{name} is not of shape {shape:?}");
        self.floats(info.data_offsets.0, shape.iter().product())
    }

    pub fn row(&self, name: &str, row: usize, width: usize) -> Result<Vec<f32>> {
        let info = self.info(name)?;
        let fits = matches!(info.shape[..], [rows, columns] if row < rows && columns == width);
        ensure!(fits, "{name} is too small for the model's other files");
        self.floats(info.data_offsets.0 + row * width * size_of::<f32>(), width)
    }

    fn info(&self, name: &str) -> Result<&TensorInfo> {
        let info = self.metadata.info(name);
        let info = info.with_context(|| format!("{name} is missing"))?;
        ensure!(info.dtype == Dtype::F32, "{name} is not 32-bit floats");
        Ok(info)
    }

    fn floats(&self, offset: usize, count: usize) -> Result<Vec<f32>> {
        let mut bytes = vec![0; count * size_of::<f32>()];
        self.file
            .read_exact_at(&mut bytes, self.data_start + offset as u64)?;
        let (floats, _) = bytes.as_chunks();
        Ok(floats.iter().copied().map(f32::from_le_bytes).collect())
    }
}
