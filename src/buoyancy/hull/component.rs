//! The [`Hull`] component: its constructors, and its stored form.

use std::{fmt, sync::Arc};

use bevy::{
    math::{Affine3A, Vec3A},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use super::{
    HullError,
    mesh::TriangleMesh,
    repair,
    union::{Part, Placed, Union},
};

use crate::{
    bounded::at_most,
    settings::{
        SettingError, check,
        limits::{HULL_SIZE, MAX_HULL_TRIANGLES},
    },
    triangles::Triangles,
};

/// The shape that displaces water, in its body's own frame. Clones share their triangles.
///
/// With the feature `avian` or `rapier` a body's colliders are its hull, unless it has one of these.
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
#[derive(Component, Clone, Reflect, Serialize, Deserialize)]
#[reflect(opaque)]
#[reflect(Component, Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Saved", into = "Saved")]
pub struct Hull(pub(in crate::buoyancy) Arc<HullShape>);

#[derive(Clone)]
pub(in crate::buoyancy) struct HullShape {
    pub union: Union,
    /// The centre and half size of the bounding box.
    pub centre: Vec3A,
    pub half: Vec3A,
    /// Whether the plugin made it from its body's colliders, and so makes it again when they change.
    pub is_from_colliders: bool,
}

impl Hull {
    /// One or more closed surfaces, whose triangles wind counter-clockwise as seen from outside.
    ///
    /// Triangles need not share their vertices. Its cost grows with theirs, and a few hundred are plenty.
    pub fn new(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self, HullError> {
        check("triangles.len()", triangles.len(), 0..=MAX_HULL_TRIANGLES)?;
        check_vertices(vertices)?;
        let last = triangles.as_flattened().iter().max().filter(|_| !vertices.is_empty());
        check("index", *last.ok_or(HullError::Flat)? as usize, 0..=vertices.len() - 1)?;
        let mesh = TriangleMesh::from_indices(|index| vertices[index].into(), triangles);
        check_size(mesh.bounds())?;
        mesh.volume()?;
        // Its pieces may overlap, so each that is closed by itself is a part.
        let shells = |mesh: &TriangleMesh| {
            Some(mesh.pieces()).filter(|all| all.iter().all(|piece| piece.volume().is_ok()))
        };
        let shells = shells(&mesh).or_else(|| shells(&mesh.without_seams()));
        Self::from_solids(shells.unwrap_or_else(|| vec![mesh]))
    }

    /// The smallest convex shape around some points. It suits most boats, and closes an open one.
    pub fn convex(points: &[Vec3]) -> Result<Self, HullError> {
        check_vertices(points)?;
        Self::from_solids(repair::convex_hull(points.iter().copied()).into_iter().collect())
    }

    /// Several hulls as one, each in its place. Where they overlap, the volume counts once, and a face
    /// that is buried feels nothing.
    pub fn compound<'a>(
        parts: impl IntoIterator<Item = (Transform, &'a Self)>,
    ) -> Result<Self, HullError> {
        Self::recompound(parts, None)
    }

    /// As [`compound`](Self::compound). What has not changed since `previous` is not worked out again.
    pub(in crate::buoyancy) fn recompound<'a>(
        hulls: impl IntoIterator<Item = (Transform, &'a Self)>,
        previous: Option<&Self>,
    ) -> Result<Self, HullError> {
        let parts = hulls.into_iter().flat_map(|(transform, hull)| {
            let outer = transform.compute_affine();
            hull.placed().map(move |it| Part { place: outer * it.part.place, ..it.part.clone() })
        });
        Self::from_parts(parts, previous)
    }

    /// A closed triangle list, with or without indices. For any other, see [`MeshHull`](crate::MeshHull).
    pub fn from_mesh(mesh: &Mesh) -> Result<Self, HullError> {
        let (positions, triangles) = read_mesh(mesh, MAX_HULL_TRIANGLES)?;
        Self::new(positions, &triangles)
    }

    /// The solids that some meshes stand for, whatever their holes and normals.
    pub(in crate::buoyancy) fn repaired(meshes: &[TriangleMesh]) -> Result<Self, HullError> {
        Self::from_solids(repair::solids(meshes))
    }

    fn from_solids(solids: Vec<TriangleMesh>) -> Result<Self, HullError> {
        let part = |mesh| Part { mesh: Arc::new(mesh), place: Affine3A::IDENTITY };
        Self::from_parts(solids.into_iter().map(part), None)
    }

    fn from_parts(
        parts: impl Iterator<Item = Part>,
        previous: Option<&Self>,
    ) -> Result<Self, HullError> {
        let (mut placed, mut triangles) = (Vec::new(), 0);
        let mut old = previous.into_iter().flat_map(Self::placed);
        for part in parts {
            triangles += part.mesh.triangles.len();
            check("triangles.len()", triangles, 0..=MAX_HULL_TRIANGLES)?;
            if !part.place.is_finite() {
                return Err(SettingError::new("transform", part.place, "finite").into());
            }
            let same = old.next().filter(|old| old.part == part).cloned();
            // A game hides a part by scaling it to nothing.
            if part.place.matrix3.determinant() != 0.0 {
                placed.push(same.unwrap_or_else(|| Arc::new(Placed::new(part))));
            }
        }
        let bounds = placed.iter().map(|part| part.solid.bounds).reduce(|a, b| a.merge(&b));
        let bounds = bounds.ok_or(HullError::Flat)?;
        let length = check_size(bounds)?;
        let union = Union::new(placed, length, previous.map_or(&default(), |it| &it.0.union));
        let (centre, half) = (bounds.center(), bounds.half_size());
        Ok(Self(Arc::new(HullShape { union, centre, half, is_from_colliders: false })))
    }

    fn placed(&self) -> impl Iterator<Item = &Arc<Placed>> {
        self.0.union.parts.iter().map(|part| &part.placed)
    }

    /// Each part's mesh, in its place and as it was given.
    pub(in crate::buoyancy) fn solids(&self) -> impl Iterator<Item = &TriangleMesh> {
        self.placed().map(|part| &part.solid.mesh)
    }

    /// The radius of a sphere of the same volume.
    pub(crate) fn radius(&self) -> f32 {
        (0.24 * self.volume()).cbrt()
    }

    /// The enclosed volume, in cubic metres.
    pub fn volume(&self) -> f32 {
        self.0.union.volume
    }
}

impl fmt::Debug for Hull {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (parts, volume) = (self.placed().count(), self.volume());
        f.debug_struct("Hull").field("parts", &parts).field("volume", &volume).finish()
    }
}

impl HullShape {
    pub fn length(&self) -> f32 {
        2.0 * self.half.max_element()
    }
}

/// A mesh's positions and triangles, if there are at most so many of those.
pub(in crate::buoyancy) fn read_mesh(
    mesh: &Mesh,
    most: usize,
) -> Result<(&[Vec3], Vec<[u32; 3]>), HullError> {
    let triangles = Triangles::of(mesh)
        .map_err(|fault| HullError::Unsupported(format!("a mesh that {fault}")))?;
    check("triangles.len()", triangles.len(), 0..=most)?;
    check_finite(triangles.positions)?;
    Ok((triangles.positions, triangles.iter().map(|it| it.map(|index| index as u32)).collect()))
}

fn check_vertices(vertices: &[Vec3]) -> Result<(), SettingError> {
    check("vertices.len()", vertices.len(), 0..=3 * MAX_HULL_TRIANGLES)?;
    check_finite(vertices)
}

fn check_finite(vertices: &[Vec3]) -> Result<(), SettingError> {
    let bad = vertices.iter().find(|vertex| !vertex.is_finite());
    bad.map_or(Ok(()), |vertex| Err(SettingError::new("vertex", vertex, "finite")))
}

/// Returns the length.
fn check_size(Aabb3d { min, max }: Aabb3d) -> Result<f32, HullError> {
    if (max - min).min_element() == 0.0 {
        return Err(HullError::Flat);
    }
    check("the hull's length", (max - min).max_element(), HULL_SIZE)?;
    Ok((max - min).max_element())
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
    fn from(hull: Hull) -> Self {
        let mut mesh = TriangleMesh::default();
        hull.solids().for_each(|solid| mesh.append(solid));
        let vertices = mesh.vertices.into_iter().map(Vec3::from).collect();
        Self { vertices, triangles: mesh.triangles, is_from_colliders: hull.0.is_from_colliders }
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
