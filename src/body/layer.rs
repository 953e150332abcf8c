//! The interface of everything that moves a body's surface.

#[cfg(feature = "render")]
use bevy::math::DVec2;
use bevy::prelude::*;

#[cfg(feature = "render")]
use super::patch::{Patch, Vertices};
use super::{
    course::StreamPoint,
    sample::{Sample, Velocity},
};

/// One contribution to a body's surface, at one time. Positions are in the body's frame.
///
/// A layer that only changes heights implements [`raise`](Self::raise), which serves meshes and queries
/// alike. One that moves water sideways instead implements `displace` for meshes, and its inverse
/// [`undo`](Self::undo) for queries. A sample must get the same bits in any batch.
pub(crate) trait Layer: Send + Sync {
    /// How far the surface can get within an area, if the layers before this one take it as far as `below`.
    fn extent(&self, area: Rect, below: Extent) -> Extent;

    /// Whether it is the same at all times, so that a mesh need not be written again.
    fn is_still(&self) -> bool;

    /// Whether [`raise`](Self::raise) has work in an area. Meshes skip the layer elsewhere.
    fn covers(&self, _area: Rect) -> bool {
        false
    }

    /// The shortest wavelength that [`raise`](Self::raise) adds to the height, if a mesh must be made fine enough for it.
    #[cfg_attr(not(feature = "render"), expect(dead_code))]
    fn shortest_wavelength(&self) -> Option<f32> {
        None
    }

    /// Changes the surface over each sample.
    fn raise(&self, _batch: &mut Batch) {}

    /// Moves a patch's vertices on from where the layers before have put them.
    #[cfg(feature = "render")]
    fn displace(&self, _patch: &Patch, _vertices: &mut Vertices) {}

    /// Does for displaced vertices what [`raise`](Self::raise) does for samples, if the layer has a quicker way.
    ///
    /// Then it [`covers`](Self::covers) nothing, and runs before the layers that do. The vertices are measured from `origin`.
    #[cfg(feature = "render")]
    fn shape(&self, _origin: DVec2, _spacings: &[f32], _slopes: Slopes, _vertices: &mut Vertices) {}

    /// Moves each sample's source back to where this layer took the water from, and adds the height there.
    fn undo(&self, _batch: &mut Batch) {}

    /// Adds its motion at each point.
    fn add_velocity(&self, points: PointsBelow, velocities: &mut [Velocity]);
}

/// The points that are `below` metres under some finished samples.
#[derive(Clone, Copy)]
pub(crate) struct PointsBelow<'a> {
    pub samples: &'a [Sample],
    pub below: f32,
    /// The hull that feels this, if one does. Its own wake is left out.
    pub except: Option<Entity>,
}

/// Some samples, and what their reader wants of them.
pub(crate) struct Batch<'a> {
    pub samples: &'a mut [Sample],
    /// On a river, where each lies in the stream. Elsewhere it is empty.
    pub stream: &'a [StreamPoint],
    pub slopes: Slopes,
    /// The hull whose own wake is left out.
    pub except: Option<Entity>,
}

/// Which slopes a reader wants.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "render"), expect(dead_code))]
pub(crate) enum Slopes {
    None,
    /// Not those of the sea or of ripples, which our material reads from textures.
    Coarse,
    All,
}

/// Bounds on the surface, for culling meshes and marching rays.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extent {
    /// The least and the greatest height over the mean level.
    pub low: f32,
    pub high: f32,
    /// The greatest horizontal displacement along each axis.
    pub sideways: Vec2,
    /// The greatest slope.
    pub steepest: f32,
}

/// The area to ask for to get the extent of a whole body.
pub(crate) const EVERYWHERE: Rect = Rect { min: Vec2::NEG_INFINITY, max: Vec2::INFINITY };

impl Extent {
    /// With waves on top that move the water up to `reach` along each axis, and add so much slope.
    pub fn widened(self, reach: Vec3, steepest: f32) -> Self {
        Self {
            low: self.low - reach.y,
            high: self.high + reach.y,
            sideways: self.sideways + reach.xz(),
            steepest: self.steepest + steepest,
        }
    }
}
