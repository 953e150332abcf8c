//! Typed and untyped views of a mesh's arrays, whatever their format.

use std::any::{TypeId, type_name};

use bevy::{
    mesh::{Indices, MeshVertexAttribute, VertexAttributeValues, VertexFormat},
    prelude::*,
};
use bytemuck::Pod;

use crate::stream::{Stream, StreamError, upload::RawSlice};

/// The `Vec` behind a stream.
pub(super) trait Values {
    fn raw(&self) -> RawSlice<'_>;
    fn bytes_mut(&mut self) -> &mut [u8];
    fn stored(&self) -> (TypeId, &'static str);
    fn resize(&mut self, len: usize);
}

impl<T: Pod> Values for Vec<T> {
    fn raw(&self) -> RawSlice<'_> {
        RawSlice::new(self)
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(self)
    }

    fn stored(&self) -> (TypeId, &'static str) {
        (TypeId::of::<T>(), type_name::<T>())
    }

    fn resize(&mut self, len: usize) {
        self.resize(len, T::zeroed());
    }
}

impl dyn Values {
    pub fn len(&self) -> usize {
        self.raw().len()
    }

    /// Accepts the type that Bevy stores, and the vectors and colour that are laid out like it.
    pub fn check<T: Pod>(&self) -> Result<(), StreamError> {
        let aliases = [
            (TypeId::of::<Vec2>(), TypeId::of::<[f32; 2]>()),
            (TypeId::of::<Vec3>(), TypeId::of::<[f32; 3]>()),
            (TypeId::of::<LinearRgba>(), TypeId::of::<[f32; 4]>()),
        ];
        let (asked, (stored, name)) = (TypeId::of::<T>(), self.stored());
        if asked == stored || aliases.contains(&(asked, stored)) {
            return Ok(());
        }
        Err(StreamError::WrongType { stored: name, asked: type_name::<T>() })
    }

    pub fn typed<T: Pod>(&self) -> Result<&[T], StreamError> {
        self.check::<T>().map(|()| bytemuck::cast_slice(self.raw().bytes))
    }

    pub fn typed_mut<T: Pod>(&mut self) -> Result<&mut [T], StreamError> {
        self.check::<T>().map(|()| bytemuck::cast_slice_mut(self.bytes_mut()))
    }
}

macro_rules! for_every_format {
    ($($format:ident)*) => {
        pub(super) fn of_attribute(values: &VertexAttributeValues) -> &(dyn Values + 'static) {
            match values { $(VertexAttributeValues::$format(values) => values,)* }
        }

        pub(super) fn of_attribute_mut(values: &mut VertexAttributeValues) -> &mut (dyn Values + 'static) {
            match values { $(VertexAttributeValues::$format(values) => values,)* }
        }

        pub(in crate::stream) fn zeroed(format: VertexFormat, len: usize) -> VertexAttributeValues {
            match format { $(VertexFormat::$format => VertexAttributeValues::$format(vec![default(); len]),)* }
        }
    };
}

for_every_format! {
    Uint8 Uint8x2 Uint8x4 Sint8 Sint8x2 Sint8x4 Unorm8 Unorm8x2 Unorm8x4 Snorm8 Snorm8x2 Snorm8x4
    Uint16 Uint16x2 Uint16x4 Sint16 Sint16x2 Sint16x4 Unorm16 Unorm16x2 Unorm16x4
    Snorm16 Snorm16x2 Snorm16x4 Float16 Float16x2 Float16x4
    Uint32 Uint32x2 Uint32x3 Uint32x4 Sint32 Sint32x2 Sint32x3 Sint32x4
    Float32 Float32x2 Float32x3 Float32x4 Float64 Float64x2 Float64x3 Float64x4
    Unorm10_10_10_2 Unorm8x4Bgra
}

pub(in crate::stream) fn raw(values: &VertexAttributeValues) -> RawSlice<'_> {
    of_attribute(values).raw()
}

pub(super) fn get(mesh: &Mesh, stream: Stream) -> Result<&(dyn Values + 'static), StreamError> {
    let values = match stream {
        Stream::Attribute(attribute) => {
            mesh.try_attribute_option(attribute).map(|values| values.map(of_attribute))
        }
        Stream::Indices => mesh.try_indices_option().map(|indices| match indices? {
            Indices::U16(indices) => Some(indices as &dyn Values),
            Indices::U32(indices) => Some(indices as &dyn Values),
        }),
    };
    values.map_err(|_| StreamError::NotInBothWorlds)?.ok_or(StreamError::Missing(stream))
}

pub(super) fn get_mut(
    mesh: &mut Mesh,
    stream: Stream,
) -> Result<&mut (dyn Values + 'static), StreamError> {
    let values = match stream {
        Stream::Attribute(attribute) => {
            mesh.try_attribute_mut_option(attribute).map(|values| values.map(of_attribute_mut))
        }
        Stream::Indices => mesh.try_indices_mut_option().map(|indices| match indices? {
            Indices::U16(indices) => Some(indices as &mut dyn Values),
            Indices::U32(indices) => Some(indices as &mut dyn Values),
        }),
    };
    values.map_err(|_| StreamError::NotInBothWorlds)?.ok_or(StreamError::Missing(stream))
}

/// Two attributes at once, of a mesh that still has its data.
pub(super) fn pair_mut<A: Pod, B: Pod>(
    mesh: &mut Mesh,
    attributes: [MeshVertexAttribute; 2],
) -> Result<(&mut [A], &mut [B]), StreamError> {
    let [first, second] = attributes.map(Stream::from);
    if first == second {
        return Err(StreamError::Aliased(first));
    }
    let (mut a, mut b) = (Err(StreamError::Missing(first)), Err(StreamError::Missing(second)));
    for (attribute, values) in mesh.attributes_mut() {
        match Stream::from(*attribute) {
            stream if stream == first => a = of_attribute_mut(values).typed_mut(),
            stream if stream == second => b = of_attribute_mut(values).typed_mut(),
            _ => {}
        }
    }
    Ok((a?, b?))
}
