//! Makes solids of meshes that were made to be looked at: open, thin-walled, inside out or very fine.

use bevy::{math::Vec3A, platform::collections::HashMap, prelude::*};
use parry3d::transformation::try_convex_hull;

use super::{
    HullError,
    mesh::{TriangleMesh, connect},
    solid::crossing,
};

/// An open surface whose lids would be this share of its own area is a sheet, such as a sail or a deck.
const SHEET: f32 = 0.9;

/// A solid with under this share of the largest one's volume is a fitting, and is left out.
const FITTING: f32 = 2e-3;

/// A solid of more triangles than this is clustered into so many cells along each axis.
const DETAILED: usize = 1500;
const CLUSTER_CELLS: f32 = 20.0;

/// The levels at which a solid is searched for an open hold.
const LEVELS: u8 = 24;

/// The solids that some meshes, all in one frame with `y` up, stand for.
pub(super) fn solids(meshes: &[TriangleMesh]) -> Vec<TriangleMesh> {
    // A surface with several materials, or a mirrored one, is closed only once its meshes are joined.
    let (mut solids, mut open) = (Vec::new(), TriangleMesh::default());
    for piece in meshes.iter().flat_map(|mesh| mesh.without_seams().pieces()) {
        match Edges::of(&piece) {
            Edges { rim, .. } if rim.is_empty() => solids.extend(outward(piece)),
            _ => open.append(&piece),
        }
    }
    solids.extend(open.without_seams().pieces().into_iter().filter_map(closed));

    let volume = |solid: &TriangleMesh| solid.volume().unwrap_or(0.0);
    let mut solids: Vec<_> = solids.into_iter().map(|it| simplified(filled(it))).collect();
    let largest = solids.iter().map(volume).fold(0.0, f32::max);
    solids.retain(|solid| volume(solid) > FITTING * largest);
    solids
}

pub(super) fn convex_hull(
    points: impl IntoIterator<Item = impl Into<Vec3>>,
) -> Option<TriangleMesh> {
    let points: Vec<_> = points.into_iter().map(Into::into).collect();
    let (vertices, triangles) = try_convex_hull(&points).ok()?;
    Some(TriangleMesh::from_indices(|index| vertices[index].into(), &triangles))
        .filter(|mesh| mesh.volume().is_ok())
}

/// How a mesh's triangles meet.
struct Edges {
    /// The edges that no triangle runs back along.
    rim: Vec<[u32; 2]>,
    /// Whether some neighbours face opposite ways.
    is_tangled: bool,
}

impl Edges {
    fn of(mesh: &TriangleMesh) -> Self {
        let all = || mesh.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let mut uses = HashMap::<_, i32>::new();
        all().for_each(|edge| *uses.entry(edge).or_default() += 1);
        let excess = |[a, b]: [u32; 2]| uses[&[a, b]] - uses.get(&[b, a]).unwrap_or(&0);
        Self {
            rim: all().filter(|edge| excess(*edge) > 0).collect(),
            is_tangled: all().any(|edge| excess(edge) > 1),
        }
    }
}

/// A mesh with no rim, facing outward. One that has both sides of each face is wrapped instead.
fn outward(mesh: TriangleMesh) -> Option<TriangleMesh> {
    match mesh.volume() {
        Ok(_) => Some(mesh),
        Err(HullError::InsideOut) => Some(mesh.flipped()),
        Err(_) => convex_hull(mesh.vertices),
    }
}

/// Puts a lid on each hole, as a fan from its middle. `None` for a sheet.
fn closed(mut mesh: TriangleMesh) -> Option<TriangleMesh> {
    let Edges { rim, is_tangled } = Edges::of(&mesh);
    if is_tangled {
        return convex_hull(mesh.vertices);
    }
    let (area, holes) = (mesh.area(), connect(mesh.vertices.len(), rim.iter().copied()));
    let mut sums = HashMap::<_, Vec4>::new();
    for [from, _] in &rim {
        *sums.entry(holes[*from as usize]).or_default() +=
            mesh.vertices[*from as usize].extend(1.0);
    }
    let mut hubs = HashMap::new();
    for [from, to] in rim {
        let hub = hubs.entry(holes[from as usize]).or_insert_with_key(|hole| {
            mesh.vertices.push(Vec3A::from_vec4(sums[hole]) / sums[hole].w);
            mesh.vertices.len() as u32 - 1
        });
        mesh.triangles.push([to, from, *hub]);
    }
    (mesh.area() - area < SHEET * area).then(|| outward(mesh))?
}

/// An open boat whose walls have a thickness keeps the water out of its hold too, up to the gunwale.
fn filled(mesh: TriangleMesh) -> TriangleMesh {
    let Aabb3d { min, max } = mesh.bounds();
    let height = |level: u8| min.y + (max.y - min.y) * (f32::from(level) + 0.5) / f32::from(LEVELS);
    let is_walled = |level: &u8| {
        let middle = min.midpoint(max).with_y(height(*level));
        // The first and last crossings of the line through the middle, along the axis that `turn` makes `y`.
        let span = |turn: fn(Vec3A) -> Vec3A| {
            let crossings = mesh.iter().filter_map(|it| crossing(it.map(turn), turn(middle)));
            crossings.fold([0.0_f32; 2], |[low, high], (at, _)| [low.min(at), high.max(at)])
        };
        let is_wide = |turn: fn(Vec3A) -> Vec3A| {
            let [low, high] = span(turn);
            high.min(-low) > 0.25 * turn(max - min).y
        };
        is_wide(|it| it.zxy()) && is_wide(|it| it.yzx()) && span(|it| it)[0] < 0.0
    };
    let wrap = |level: u8| {
        let below = mesh.vertices.iter().filter(|vertex| vertex.y <= height(level + 1));
        convex_hull(below.copied())
    };
    let is_mostly_air =
        |wrap: &TriangleMesh| wrap.volume().unwrap_or(0.0) > 2.0 * mesh.volume().unwrap_or(0.0);
    (0..LEVELS).rev().find(is_walled).and_then(wrap).filter(is_mostly_air).unwrap_or(mesh)
}

fn simplified(mesh: TriangleMesh) -> TriangleMesh {
    let Aabb3d { min, max } = mesh.bounds();
    let coarse =
        (mesh.triangles.len() > DETAILED).then(|| mesh.welded((max - min) / CLUSTER_CELLS));
    coarse.filter(|coarse| coarse.volume().is_ok()).unwrap_or(mesh)
}
