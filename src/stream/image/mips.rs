//! A box filter from one mip level to the next, in linear light.

use std::{marker::PhantomData, sync::LazyLock};

use bevy::prelude::*;
use bytemuck::Pod;
use fearless_simd::{Level, dispatch};
use half::f16;
use wgpu::TextureFormat;

use crate::{parallel, stream::StreamError};

/// Texels of the smaller level from which the work is shared between threads.
const PARALLEL_TEXELS: u32 = 16_384;
const JOB_ROWS: usize = 8;

type Filter = fn(&[u8], &mut [u8], [UVec2; 2], URect);

pub(super) fn filter(format: TextureFormat) -> Result<Filter, StreamError> {
    use TextureFormat::*;
    Ok(match format {
        R8Unorm => average::<Norm<u8>, 1>,
        Rg8Unorm => average::<Norm<u8>, 2>,
        Rgba8Unorm | Bgra8Unorm => average::<Norm<u8>, 4>,
        Rgba8UnormSrgb | Bgra8UnormSrgb => average::<Srgb, 4>,
        R8Snorm => average::<Norm<i8>, 1>,
        Rg8Snorm => average::<Norm<i8>, 2>,
        Rgba8Snorm => average::<Norm<i8>, 4>,
        R16Unorm => average::<Norm<u16>, 1>,
        Rg16Unorm => average::<Norm<u16>, 2>,
        Rgba16Unorm => average::<Norm<u16>, 4>,
        R16Snorm => average::<Norm<i16>, 1>,
        Rg16Snorm => average::<Norm<i16>, 2>,
        Rgba16Snorm => average::<Norm<i16>, 4>,
        R16Float => average::<f16, 1>,
        Rg16Float => average::<f16, 2>,
        Rgba16Float => average::<f16, 4>,
        R32Float => average::<f32, 1>,
        Rg32Float => average::<f32, 2>,
        Rgba32Float => average::<f32, 4>,
        _ => return Err(StreamError::UnfilterableImage(format)),
    })
}

fn average<C: Channel, const N: usize>(
    above: &[u8],
    below: &mut [u8],
    [from, to]: [UVec2; 2],
    rect: URect,
) {
    let tables = C::tables();
    let (above, _) = bytemuck::cast_slice::<_, C::Bytes>(above).as_chunks::<N>();
    let (below, _) = bytemuck::cast_slice_mut::<_, C::Bytes>(below).as_chunks_mut::<N>();
    let (width, rows) = (to.x as usize, rect.min.y as usize..rect.max.y as usize);
    let jobs = below[rows.start * width..rows.end * width]
        .chunks_mut(JOB_ROWS * width)
        .zip(rows.step_by(JOB_ROWS));
    parallel::for_each(rect.size().element_product() >= PARALLEL_TEXELS, jobs, |(rows, first)| {
        for (row, y) in rows.chunks_mut(width).zip(first..) {
            if from % 2 == UVec2::ZERO {
                let columns = rect.min.x as usize..rect.max.x as usize;
                let pairs = |y: usize| &above[y * from.x as usize..].as_chunks().0[columns.clone()];
                let (pairs, row) = ([pairs(2 * y), pairs(2 * y + 1)], &mut row[columns.clone()]);
                dispatch!(Level::new(), _ => halve::<C, N>(tables, pairs, row));
                continue;
            }
            for (x, texel) in
                row.iter_mut().enumerate().take(rect.max.x as usize).skip(rect.min.x as usize)
            {
                let mut sum = [0.0; N];
                for_each_tap(y, from.y, |source_y, down| {
                    for_each_tap(x, from.x, |source_x, across| {
                        let source = above[source_y * from.x as usize + source_x];
                        (0..N).for_each(|i| {
                            sum[i] += C::decode(tables, source[i], i) * (down * across)
                        });
                    });
                });
                *texel = std::array::from_fn(|i| C::encode(tables, sum[i], i));
            }
        }
    });
}

/// The usual case, of four texels to one, in a form that vectorises.
#[inline(always)]
fn halve<C: Channel, const N: usize>(
    tables: C::Tables,
    [top, bottom]: [&[[[C::Bytes; N]; 2]]; 2],
    row: &mut [[C::Bytes; N]],
) {
    for ((texel, [a, b]), [c, d]) in row.iter_mut().zip(top).zip(bottom) {
        for i in 0..N {
            texel[i] = C::mean(tables, [a[i], b[i], c[i], d[i]], i);
        }
    }
}

/// Calls `tap` with the index and weight of each texel under texel `at` of the next level.
#[inline(always)]
fn for_each_tap(at: usize, side: u32, mut tap: impl FnMut(usize, f32)) {
    if side.is_multiple_of(2) {
        tap(2 * at, 0.5);
        tap(2 * at + 1, 0.5);
    } else if side == 1 {
        tap(0, 1.0);
    } else {
        let half = side as usize / 2;
        for (offset, share) in [half - at, half, at + 1].into_iter().enumerate() {
            tap(2 * at + offset, share as f32 / side as f32);
        }
    }
}

/// One channel of a texel, as bytes and as a number that can be averaged.
trait Channel {
    type Bytes: Pod + Send + Sync;
    type Tables: Copy + Sync;
    fn tables() -> Self::Tables;
    fn decode(tables: Self::Tables, bytes: Self::Bytes, channel: usize) -> f32;
    fn encode(tables: Self::Tables, value: f32, channel: usize) -> Self::Bytes;

    #[inline(always)]
    fn mean(tables: Self::Tables, [a, b, c, d]: [Self::Bytes; 4], channel: usize) -> Self::Bytes {
        let decode = |bytes| Self::decode(tables, bytes, channel) * 0.25;
        Self::encode(tables, decode(a) + decode(b) + decode(c) + decode(d), channel)
    }
}

/// An integer that stands for a fraction. Its scale does not matter to an average.
struct Norm<T>(PhantomData<T>);

macro_rules! plain_channels {
    ($($channel:ty: $stored:ty = $encode:expr;)*) => {$(
        impl Channel for $channel {
            type Bytes = [u8; size_of::<$stored>()];
            type Tables = ();

            fn tables() {}

            #[inline(always)]
            fn decode((): (), bytes: Self::Bytes, _: usize) -> f32 {
                <$stored>::from_le_bytes(bytes).into()
            }

            #[inline(always)]
            fn encode((): (), value: f32, _: usize) -> Self::Bytes {
                <$stored>::to_le_bytes($encode(value))
            }
        }
    )*};
}

plain_channels! {
    Norm<u8>: u8 = |value| nearest(value) as u8;
    Norm<i8>: i8 = |value| nearest(value) as i8;
    Norm<u16>: u16 = nearest;
    Norm<i16>: i16 = |value| nearest(value) as i16;
    f16: f16 = f16::from_f32;
    f32: f32 = std::convert::identity;
}

/// Rounds to an integer by adding 1.5 * 2^23, which leaves the result in the mantissa's low bits.
/// Unlike `round` or a cast, that vectorises.
#[inline(always)]
fn nearest(value: f32) -> u16 {
    // The epsilon rounds halves away from zero.
    (value * (1.0 + f32::EPSILON) + 1.5 * (1 << 23) as f32).to_bits() as u16
}

/// Eight-bit sRGB with linear alpha.
struct Srgb;

/// Entries in the linear-to-sRGB table. Even near black there are five for each sRGB code.
const LINEAR_STEPS: usize = 1 << 14;

impl Channel for Srgb {
    type Bytes = u8;
    type Tables = &'static ([f32; 256], [u8; LINEAR_STEPS]);

    fn tables() -> Self::Tables {
        static TABLES: LazyLock<([f32; 256], [u8; LINEAR_STEPS])> = LazyLock::new(|| {
            let last = (LINEAR_STEPS - 1) as f32;
            let decode = |code| Srgba::gamma_function(code as f32 / 255.0) * last;
            let encode =
                |step| nearest(Srgba::gamma_function_inverse(step as f32 / last) * 255.0) as u8;
            (std::array::from_fn(decode), std::array::from_fn(encode))
        });
        &TABLES
    }

    fn decode((linear, _): Self::Tables, code: u8, channel: usize) -> f32 {
        if channel == 3 { code.into() } else { linear[usize::from(code)] }
    }

    fn encode((_, codes): Self::Tables, value: f32, channel: usize) -> u8 {
        if channel == 3 {
            nearest(value) as u8
        } else {
            codes[usize::from(nearest(value)).min(LINEAR_STEPS - 1)]
        }
    }
}
