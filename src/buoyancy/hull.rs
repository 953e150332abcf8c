//! Hulls as closed triangle meshes, validated by the divergence theorem and subdivided for waves.

use std::sync::Arc;

use bevy::{
    math::{DMat3, DVec3, Vec3A},
    prelude::*,
};

use serde::{Deserialize, Serialize};

use crate::{
    bounded::at_most,
    settings::{
        SettingError, check,
        limits::{HULL_SIZE, MAX_HULL_TRIANGLES},
    },
    triangles::Triangles,
};

/// Wave height is interpolated linearly along an edge, so edges are split down to this many metres, or
/// this share of the hull's length if that is more.
const LONGEST_EDGE: f32 = 1.5;
const LONGEST_SHARE: f32 = 1.0 / 16.0;

/// How far along an edge it is split. Midpoints would be evenly spaced, and alias with some wave.
const SPLIT_AT: f32 = 0.44;

/// The shape that displaces water, in its body's own frame. Clones share their triangles.
///
/// With the feature `avian` a body's colliders are its hull, unless it has one of these.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_swell::prelude::*;
/// let pontoon = Hull::capsule(0.3, 4.0)?;
/// let lying = Transform::from_rotation(Quat::from_rotation_x(90_f32.to_radians()));
/// let catamaran = Hull::compound([-1.0, 1.0].map(|x| (lying.with_translation(Vec3::X * x), &pontoon)))?;
/// assert!((catamaran.volume() - 2.49).abs() < 0.01);
/// # Ok::<_, bevy_swell::HullError>(())
/// ```
#[derive(Component, Clone, Debug, Reflect, Serialize, Deserialize)]
#[reflect(opaque)]
#[reflect(Component, Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Saved", into = "Saved")]
pub struct Hull(pub(super) Arc<HullShape>);

#[derive(Clone, Debug)]
pub(super) struct HullShape {
    pub vertices: Vec<Vec3A>,
    pub triangles: Vec<[u32; 3]>,
    /// The triangles before subdivision, and how many of the vertices they use.
    pub original: (Vec<[u32; 3]>, usize),
    pub volume: f32,
    /// The centre and half size of the bounding box.
    pub centre: Vec3A,
    pub half: Vec3A,
    /// Whether the plugin made it from its body's colliders, and so makes it again when they change.
    pub is_from_colliders: bool,
}

/// Why a body cannot float.
#[derive(thiserror::Error, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum HullError {
    /// The triangles do not enclose a volume.
    #[error(
        "the hull is open: it has a hole, or some of its triangles face inward. An open boat needs a lid"
    )]
    Open,
    /// The triangles all face inward.
    #[error(
        "the hull is inside out: its triangles must wind counter-clockwise as seen from outside"
    )]
    InsideOut,
    /// It has no triangles, or no thickness.
    #[error("the hull has no volume")]
    Flat,
    /// The body has had no hull for five seconds.
    #[error(
        "it has no hull: give it a `Hull`, or with the feature `avian` put `Buoyancy` beside a `RigidBody` that has colliders"
    )]
    Missing,
    /// It is of a kind that encloses nothing, or whose triangles cannot be read.
    #[error("{0} cannot be a hull")]
    Unsupported(String),
    /// A number is outside its range.
    #[error(transparent)]
    Setting(#[from] SettingError),
}

impl Hull {
    /// Any closed surface, whose triangles wind counter-clockwise as seen from outside.
    ///
    /// Triangles need not share their vertices. Its cost grows with theirs, and a few hundred are plenty.
    pub fn new(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self, HullError> {
        check("triangles.len()", triangles.len(), 0..=MAX_HULL_TRIANGLES)?;
        check("vertices.len()", vertices.len(), 0..=3 * MAX_HULL_TRIANGLES)?;
        if let Some(vertex) = vertices.iter().find(|vertex| !vertex.is_finite()) {
            return Err(SettingError::new("vertex", vertex, "finite").into());
        }
        if triangles.is_empty() || vertices.is_empty() {
            return Err(HullError::Flat);
        }
        let corners = triangles.as_flattened().iter().map(|index| *index as usize);
        check("index", corners.clone().max().unwrap_or(0), 0..=vertices.len() - 1)?;
        let (low, high) = corners.fold((Vec3::MAX, Vec3::MIN), |(low, high), i| {
            (low.min(vertices[i]), high.max(vertices[i]))
        });
        let (centre, size) = (low.midpoint(high), high - low);
        if size.min_element() == 0.0 {
            return Err(HullError::Flat);
        }
        check("the hull's length", size.max_element(), HULL_SIZE)?;

        let corner = |index: u32| vertices[index as usize].as_dvec3() - centre.as_dvec3();
        let volume = enclosed_volume(
            triangles.iter().map(|triangle| triangle.map(corner)),
            size.length().into(),
        )?;
        let (vertices, triangles) = drop_unused_vertices(vertices, triangles);
        let mut shape = HullShape {
            original: (triangles.clone(), vertices.len()),
            vertices,
            triangles,
            volume: volume as f32,
            centre: centre.into(),
            half: (size / 2.0).into(),
            is_from_colliders: false,
        };
        shape.subdivide(LONGEST_EDGE.max(LONGEST_SHARE * size.max_element()));
        Ok(Self(Arc::new(shape)))
    }

    /// Several hulls as one, each in its place. Where they overlap, the volume counts twice.
    pub fn compound<'a>(
        parts: impl IntoIterator<Item = (Transform, &'a Self)>,
    ) -> Result<Self, HullError> {
        let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
        for (transform, Self(part)) in parts {
            let (original, used) = &part.original;
            check("triangles.len()", triangles.len() + original.len(), 0..=MAX_HULL_TRIANGLES)?;
            let (first, is_mirrored) =
                (vertices.len() as u32, transform.scale.element_product() < 0.0);
            vertices.extend(
                part.vertices[..*used].iter().map(|vertex| transform * Vec3::from(*vertex)),
            );
            triangles.extend(original.iter().map(|&[a, b, c]| {
                if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|index| first + index)
            }));
        }
        Self::new(&vertices, &triangles)
    }

    /// A closed triangle list, with or without indices.
    pub fn from_mesh(mesh: &Mesh) -> Result<Self, HullError> {
        let triangles = Triangles::of(mesh)
            .map_err(|fault| HullError::Unsupported(format!("a mesh that {fault}")))?;
        check("triangles.len()", triangles.len(), 0..=MAX_HULL_TRIANGLES)?;
        let indices: Vec<_> = triangles.iter().map(|it| it.map(|index| index as u32)).collect();
        Self::new(triangles.positions, &indices)
    }

    /// The radius of a sphere of the same volume.
    pub(crate) fn radius(&self) -> f32 {
        (0.24 * self.0.volume).cbrt()
    }

    /// The enclosed volume, in cubic metres.
    pub fn volume(&self) -> f32 {
        self.0.volume
    }
}

impl HullShape {
    pub fn length(&self) -> f32 {
        2.0 * self.half.max_element()
    }

    /// Splits triangles across their longest edges, as far as the triangle limit allows.
    fn subdivide(&mut self, longest: f32) {
        let mut index = 0;
        while index < self.triangles.len() && self.triangles.len() < MAX_HULL_TRIANGLES / 4 {
            let [a, b, c] = self.triangles[index];
            let vertex = |index: u32| self.vertices[index as usize];
            let length = |[from, to, _]: [u32; 3]| vertex(from).distance(vertex(to));
            let longer = |best, next| if length(next) > length(best) { next } else { best };
            let [from, to, apex] = longer(longer([a, b, c], [b, c, a]), [c, a, b]);
            if length([from, to, apex]) <= longest {
                index += 1;
                continue;
            }
            let cut = self.vertices.len() as u32;
            self.vertices.push(vertex(from).lerp(vertex(to), SPLIT_AT));
            self.triangles[index] = [from, cut, apex];
            self.triangles.push([cut, to, apex]);
        }
    }
}

/// Drops the vertices that no triangle uses, which would count as the hull's highest or lowest.
fn drop_unused_vertices(vertices: &[Vec3], triangles: &[[u32; 3]]) -> (Vec<Vec3A>, Vec<[u32; 3]>) {
    let (mut kept, mut remap) = (Vec::new(), vec![None; vertices.len()]);
    let mut place = |index: u32| {
        *remap[index as usize].get_or_insert_with(|| {
            kept.push(vertices[index as usize].into());
            kept.len() as u32 - 1
        })
    };
    let triangles = triangles.iter().map(|triangle| triangle.map(&mut place)).collect();
    (kept, triangles)
}

/// The volume inside triangles that lie around the origin and span about `size`.
///
/// By the divergence theorem, a closed surface has `∮ n dA = 0` and `∮ r nᵀ dA = V I`. That is just
/// what the pressure on it needs, and unlike matching edges it forgives seams and T-junctions.
fn enclosed_volume(
    triangles: impl Iterator<Item = [DVec3; 3]>,
    size: f64,
) -> Result<f64, HullError> {
    let (mut area, mut area_vector, mut moments) = (0.0, DVec3::ZERO, DMat3::ZERO);
    for [a, b, c] in triangles {
        let (normal, centre) = ((b - a).cross(c - a) / 2.0, (a + b + c) / 3.0);
        area += normal.length();
        area_vector += normal;
        moments += DMat3::from_cols(centre * normal.x, centre * normal.y, centre * normal.z);
    }
    let (volume, rounding) = (moments.diagonal().element_sum() / 3.0, 1e-6 * area * size);
    let tolerance = 1e-3 * volume.abs() + rounding;
    if area_vector.length() * size > tolerance
        || !moments.abs_diff_eq(DMat3::IDENTITY * volume, tolerance)
    {
        Err(HullError::Open)
    } else if volume.abs() <= rounding {
        Err(HullError::Flat)
    } else if volume < 0.0 {
        Err(HullError::InsideOut)
    } else {
        Ok(volume)
    }
}

/// The stored form of a [`Hull`].
#[derive(Serialize, Deserialize)]
#[serde(rename = "Hull", deny_unknown_fields)]
struct Saved {
    #[serde(deserialize_with = "at_most::<{ 3 * MAX_HULL_TRIANGLES }, _, _>")]
    vertices: Vec<Vec3>,
    #[serde(deserialize_with = "at_most::<MAX_HULL_TRIANGLES, _, _>")]
    triangles: Vec<[u32; 3]>,
    #[serde(default)]
    is_from_colliders: bool,
}

impl From<Hull> for Saved {
    fn from(Hull(shape): Hull) -> Self {
        let (triangles, used) = shape.original.clone();
        let vertices = shape.vertices[..used].iter().map(|vertex| Vec3::from(*vertex)).collect();
        Self { vertices, triangles, is_from_colliders: shape.is_from_colliders }
    }
}

impl TryFrom<Saved> for Hull {
    type Error = HullError;

    fn try_from(saved: Saved) -> Result<Self, HullError> {
        let mut hull = Self::new(&saved.vertices, &saved.triangles)?;
        Arc::make_mut(&mut hull.0).is_from_colliders = saved.is_from_colliders;
        Ok(hull)
    }
}
