//! A loop under test.

use strida_dtype::{CastKey, DType, Result};
use strida_kernel::fp::Watch;
use strida_kernel::{Backend, Block, Cast, Context, FpFlags, Key, Loop, Op, Strided, find_in};

use super::elements::{dtype, size};

pub struct Subject {
    pub name: &'static str,
    /// The operands' letters, inputs first.
    pub letters: Vec<char>,
    pub inputs: usize,
    pub kernel: &'static Loop,
    dtypes: Vec<DType>,
}

/// The outputs at one position, and the errors there.
pub type Answer = (Vec<Vec<u8>>, FpFlags);

impl Subject {
    /// The backend's own loop for a ufunc, or for `cast`.
    pub fn find(backend: Backend, name: &'static str, signature: &str) -> Option<Self> {
        let letters: Vec<_> = signature.replace("->", "").chars().collect();
        let dtypes: Vec<_> = letters.iter().map(|&letter| dtype(letter)).collect();
        let classes: Vec<_> = dtypes.iter().map(DType::class).collect();
        let kernel: &Loop = if name == "cast" {
            find_in::<Cast>(backend, Op::ONLY, Key::Cast(CastKey::Between(classes[0], classes[1])))?
        } else {
            find_in::<Loop>(backend, Op::new(name), Key::Classes(&classes))?
        };
        Some(Self { name, letters, inputs: kernel.inputs().len(), kernel, dtypes })
    }

    /// The scalar backend's loop for the same operands.
    pub fn portable(name: &'static str, signature: &str) -> Self {
        Self::find(strida_backend_scalar::BACKEND, name, signature)
            .unwrap_or_else(|| panic!("the scalar backend lacks {name} {signature}"))
    }

    /// # Safety
    /// The block keeps the caller's side of `LoopFn`.
    pub unsafe fn run(&self, block: &Block<'_>, streaming: bool) -> Result<FpFlags> {
        let context = Context::new(self.kernel, &self.dtypes, &[])?.streaming(streaming);
        let watch = Watch::start(true);
        // SAFETY: the caller's promise.
        unsafe { context.run(block) }?;
        Ok(watch.finish())
    }

    /// Runs over `count` contiguous elements. An input that has only one is a scalar.
    pub fn apply(&self, inputs: &[&[u8]], count: usize) -> Result<Answer> {
        let mut operands = Vec::new();
        let mut buffers: Vec<Vec<u128>> = Vec::new();
        for (index, &letter) in self.letters.iter().enumerate() {
            let mut buffer = vec![0_u128; (count * size(letter)).div_ceil(16)];
            let mut step = size(letter);
            if let Some(input) = inputs.get(index) {
                assert!(input.len() == step || input.len() == count * step);
                step = if input.len() < count * step { 0 } else { step };
                bytemuck::cast_slice_mut(&mut buffer)[..input.len()].copy_from_slice(input);
            }
            operands.push(Strided::new(buffer.as_mut_ptr().cast(), step as isize, 0));
            buffers.push(buffer);
        }
        // SAFETY: each buffer is aligned, distinct, and has room for `count` elements.
        let flags = unsafe { self.run(&Block::new(&operands, count, 1), false) }?;
        let outputs = buffers.iter().zip(&self.letters).skip(self.inputs);
        let bytes = outputs
            .map(|(buffer, &letter)| bytemuck::cast_slice(buffer)[..count * size(letter)].to_vec());
        Ok((bytes.collect(), flags))
    }
}

impl std::fmt::Display for Subject {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} ({})", self.name, self.kernel)
    }
}
