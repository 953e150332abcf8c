//! Pads and interleaves CPU arrays into the layout of a GPU buffer.

use std::ops::Range;

use wgpu::WriteOnly;

/// An array whose values have `size` bytes each.
#[derive(Clone, Copy)]
pub(in crate::stream) struct RawSlice<'a> {
    pub bytes: &'a [u8],
    pub size: usize,
}

impl<'a> RawSlice<'a> {
    pub fn new<T: bytemuck::Pod>(values: &'a [T]) -> Self {
        Self { bytes: bytemuck::cast_slice(values), size: size_of::<T>() }
    }

    pub fn len(&self) -> usize {
        self.bytes.len() / self.size
    }
}

/// A source of elements whose stride is a multiple of 4 bytes, as copies and vertex fetch demand.
pub(in crate::stream) enum Packed<'a> {
    /// Plain bytes, four to an element. The last is padded.
    Words(&'a [u8]),
    /// A value of each field, one after another, then padding.
    Fields(&'a [RawSlice<'a>]),
}

impl Packed<'_> {
    pub fn stride(&self) -> usize {
        match self {
            Self::Words(_) => 4,
            Self::Fields(fields) => {
                fields.iter().map(|field| field.size).sum::<usize>().next_multiple_of(4)
            }
        }
    }

    pub fn write(&self, elements: Range<usize>, mut out: WriteOnly<[u8]>) {
        let stride = self.stride();
        let bytes = match *self {
            Self::Words(bytes) => bytes,
            Self::Fields([field]) if field.size == stride => field.bytes,
            Self::Fields(fields) => return interleave(fields, stride, elements, out),
        };
        let bytes = &bytes[elements.start * stride..bytes.len().min(elements.end * stride)];
        out.slice(..bytes.len()).copy_from_slice(bytes);
        out.slice(bytes.len()..).fill(0);
    }
}

/// Builds the elements on the stack first: mapped memory is slow unless it is written in order.
fn interleave(
    fields: &[RawSlice],
    stride: usize,
    elements: Range<usize>,
    mut out: WriteOnly<[u8]>,
) {
    let mut scratch = [0; 4096];
    let step = scratch.len() / stride;
    for first in elements.clone().step_by(step) {
        let built = &mut scratch[..step.min(elements.end - first) * stride];
        let mut offset = 0;
        for field in fields {
            let (values, slots) = (&field.bytes[first * field.size..], &mut built[offset..]);
            // With a constant size, each copy compiles to moves instead of a call to `memcpy`.
            match field.size {
                4 => scatter(values, 4, slots, stride),
                8 => scatter(values, 8, slots, stride),
                12 => scatter(values, 12, slots, stride),
                16 => scatter(values, 16, slots, stride),
                size => scatter(values, size, slots, stride),
            }
            offset += field.size;
        }
        let start = (first - elements.start) * stride;
        out.slice(start..start + built.len()).copy_from_slice(built);
    }
}

#[inline(always)]
fn scatter(values: &[u8], size: usize, slots: &mut [u8], stride: usize) {
    for (slot, value) in slots.chunks_mut(stride).zip(values.chunks_exact(size)) {
        slot[..size].copy_from_slice(value);
    }
}
