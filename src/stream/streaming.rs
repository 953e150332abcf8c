//! Declares which arrays of a mesh will change, and how often.

use std::fmt;

use bevy::mesh::MeshVertexAttribute;

/// One array of a mesh. Wherever a stream is asked for, an attribute will do.
#[derive(Clone, Copy, Debug)]
pub enum Stream {
    /// A vertex attribute, stock or custom, of any format.
    Attribute(MeshVertexAttribute),
    /// The indices.
    Indices,
}

impl From<MeshVertexAttribute> for Stream {
    fn from(attribute: MeshVertexAttribute) -> Self {
        Self::Attribute(attribute)
    }
}

/// Like a `Mesh`, this knows an attribute by its id alone.
impl PartialEq for Stream {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Attribute(a), Self::Attribute(b)) => a.id == b.id,
            (a, b) => matches!((a, b), (Self::Indices, Self::Indices)),
        }
    }
}

impl fmt::Display for Stream {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Attribute(attribute) => write!(f, "attribute `{}`", attribute.name),
            Self::Indices => write!(f, "index list"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Usage {
    Occasional,
    PerFrame,
}

/// Which streams of a mesh change, and how they are laid out on the GPU.
///
/// A stream that is not named is immutable: it is uploaded once, and writing to it is an error.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_swell::stream::Streaming;
/// let cloth = Streaming::default()
///     .per_frame(Mesh::ATTRIBUTE_POSITION)
///     .per_frame(Mesh::ATTRIBUTE_NORMAL)
///     .occasional(Mesh::ATTRIBUTE_COLOR);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Streaming {
    pub(super) usages: Vec<(Stream, Usage)>,
    pub(super) interleaved: bool,
    pub(super) fill_missing: bool,
}

impl Streaming {
    /// The stream is replaced whole, as often as every frame. Writing to a part of it is an error.
    pub fn per_frame(self, stream: impl Into<Stream>) -> Self {
        self.with(stream.into(), Usage::PerFrame)
    }

    /// The stream is written by range. A frame's ranges are merged, and only they are uploaded.
    pub fn occasional(self, stream: impl Into<Stream>) -> Self {
        self.with(stream.into(), Usage::Occasional)
    }

    /// Rewrites whole vertices in Bevy's own buffer, in place of a slot for each attribute.
    ///
    /// That uploads more, and the edits get no motion vectors. In return any third-party pass that
    /// reads Bevy's vertex buffer sees them, and any number of attributes can change. A mesh that a
    /// `Mesh2d` uses is interleaved without being asked.
    pub fn interleaved(self) -> Self {
        Self { interleaved: true, ..self }
    }

    /// Gives the mesh whichever of normals, colours and UVs it lacks, when streaming starts.
    ///
    /// Normals are weighted by area, and point up for lines and points. Colours are white. UVs run
    /// from 0 to 1 along the two longest sides of the mesh's bounds.
    pub fn fill_missing(self) -> Self {
        Self { fill_missing: true, ..self }
    }

    fn with(mut self, stream: Stream, usage: Usage) -> Self {
        self.usages.retain(|(other, _)| *other != stream);
        self.usages.push((stream, usage));
        self
    }

    pub(super) fn find(&self, stream: Stream) -> Option<(usize, Usage)> {
        let index = self.usages.iter().position(|(other, _)| *other == stream)?;
        Some((index, self.usages[index].1))
    }

    /// Whether writing to the stream rewrites whole vertices.
    pub(super) fn interleaves(&self, stream: Stream) -> bool {
        self.interleaved && stream != Stream::Indices
    }

    /// Whether the stream is drawn from a slot of its own.
    pub(super) fn splits(&self, stream: Stream) -> bool {
        !self.interleaved && stream != Stream::Indices && self.find(stream).is_some()
    }
}
