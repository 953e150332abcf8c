//! The outer skin of several parts: each triangle is cut where others cross it, and what is buried goes.
//!
//! What is left of a triangle depends only on the parts that are near it. So when one part moves, only
//! the triangles around it are cut again, and the skin is the same as if it were made from nothing.

use std::sync::Arc;

use bevy::{
    math::{Affine3A, Vec3A},
    prelude::*,
};

use super::{
    mesh::{TriangleMesh, bounds_of},
    solid::{Solid, plan},
};
use crate::{boxes::Boxes, settings::limits::MAX_HULL_TRIANGLES};

/// Wave height is interpolated linearly along an edge, so edges are split down to this many metres, or
/// this share of the hull's length if that is more.
const LONGEST_EDGE: f32 = 1.5;
const LONGEST_SHARE: f32 = 1.0 / 16.0;

/// Faces within this share of the hull's length are in one plane. No round gap is near it.
const COPLANAR: f32 = 2.3e-5;

/// Water does not flow through a gap of under this share of the thickness of the parts beside it.
const NARROW_GAP: f32 = 0.1;

/// A closed mesh, and its place in a hull.
#[derive(Clone)]
pub(super) struct Part {
    pub mesh: Arc<TriangleMesh>,
    pub place: Affine3A,
}

impl PartialEq for Part {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.mesh, &other.mesh) && self.place == other.place
    }
}

/// A part in its place, before any other has cut it.
pub(super) struct Placed {
    pub part: Part,
    pub solid: Solid,
    /// The widest gap beside it that is closed to the flow, in metres.
    gap: f32,
    volume: f32,
}

impl Placed {
    pub fn new(part: Part) -> Self {
        let solid = Solid::new(part.mesh.transformed(part.place));
        let volume = signed_volume(solid.mesh.iter(), solid.bounds.center());
        Self { gap: NARROW_GAP * 2.0 * volume / solid.mesh.area(), part, solid, volume }
    }

    /// The box within which it changes others' triangles.
    fn reach(&self, coplanar: f32) -> Aabb3d {
        self.solid.bounds.grow(Vec3A::splat(self.gap.max(coplanar)))
    }
}

/// A convex piece of a triangle.
#[derive(Clone)]
struct Fragment {
    corners: Vec<Vec3A>,
    /// Whether it faces another part across a narrow gap.
    is_sheltered: bool,
}

/// A part's share of the skin.
#[derive(Clone)]
pub(super) struct Trimmed {
    pub placed: Arc<Placed>,
    /// With edges short enough to follow the waves.
    fine: Arc<TriangleMesh>,
    /// What is left of each of those triangles, if it is not all of it.
    remains: Arc<[Option<Arc<[Fragment]>>]>,
}

#[derive(Clone, Default)]
pub(crate) struct Union {
    pub(super) parts: Vec<Trimmed>,
    /// The hull's length, rounded so that a part which moves seldom changes it.
    scale: f32,
    pub skin: TriangleMesh,
    /// How many of the skin's triangles feel the flow. They come before the sheltered ones.
    pub exposed: usize,
    pub volume: f32,
}

impl Union {
    /// Keeps all of `previous` that is still right.
    pub(super) fn new(parts: Vec<Arc<Placed>>, length: f32, previous: &Self) -> Self {
        let scale = ((length.log2() * 4.0).ceil() / 4.0).exp2();
        let is_alike = previous.scale == scale && previous.parts.len() == parts.len();
        let previous = if is_alike { &previous.parts[..] } else { &[] };
        let (coplanar, most) = (COPLANAR * scale, MAX_HULL_TRIANGLES / 4 / parts.len());
        let moves = previous.iter().zip(&parts).filter(|(old, new)| !Arc::ptr_eq(&old.placed, new));
        let stale: Vec<_> =
            moves.flat_map(|(old, new)| [&old.placed, new].map(|it| it.reach(coplanar))).collect();
        let is_stale = |bounds: Aabb3d| stale.iter().any(|it| it.intersects(&bounds));
        let boxes = parts.iter().map(|part| plan(part.reach(coplanar)));
        let cutter =
            Cutter { index: Boxes::new(boxes.zip(0..).collect()), parts: &parts, coplanar };

        let trim = |(index, placed): (usize, &Arc<Placed>)| {
            let old = previous.get(index).filter(|old| Arc::ptr_eq(&old.placed, placed));
            if let Some(old) = old.filter(|_| !is_stale(placed.solid.bounds)) {
                return old.clone();
            }
            let fine = old.map_or_else(
                || {
                    let mut fine = placed.solid.mesh.clone();
                    fine.subdivide(LONGEST_EDGE.max(LONGEST_SHARE * scale), most);
                    Arc::new(fine)
                },
                |old| old.fine.clone(),
            );
            let others = cutter.neighbours(index);
            let remains = fine.iter().enumerate().map(|(triangle, corners)| match old {
                Some(old) if !is_stale(bounds_of(&corners)) => old.remains[triangle].clone(),
                _ => cutter.trim(corners, index, &others),
            });
            Trimmed { placed: placed.clone(), remains: remains.collect(), fine }
        };
        Self::join(parts.iter().enumerate().map(trim).collect(), scale)
    }

    fn join(parts: Vec<Trimmed>, scale: f32) -> Self {
        let (mut skin, mut sheltered, mut is_cut) = (TriangleMesh::default(), Vec::new(), false);
        for Trimmed { fine, remains, .. } in &parts {
            let first = skin.vertices.len() as u32;
            skin.vertices.extend(&fine.vertices);
            for (triangle, remains) in fine.triangles.iter().zip(&**remains) {
                let Some(fragments) = remains else {
                    skin.triangles.push(triangle.map(|index| first + index));
                    continue;
                };
                is_cut = true;
                for Fragment { corners, is_sheltered } in &**fragments {
                    let hub = skin.vertices.len() as u32;
                    skin.vertices.extend(corners);
                    let fan = (2..corners.len() as u32).map(|i| [hub, hub + i - 1, hub + i]);
                    if *is_sheltered { &mut sheltered } else { &mut skin.triangles }.extend(fan);
                }
            }
        }
        let exposed = skin.triangles.len();
        skin.triangles.append(&mut sheltered);
        let volume = if is_cut {
            signed_volume(skin.iter(), parts[0].placed.solid.bounds.center())
        } else {
            parts.iter().map(|part| part.placed.volume).sum()
        };
        Self { parts, scale, skin, exposed, volume }
    }
}

/// By the divergence theorem, about a point that is near the triangles.
fn signed_volume(triangles: impl Iterator<Item = [Vec3A; 3]>, origin: Vec3A) -> f32 {
    let cone = |[a, b, c]: [Vec3A; 3]| f64::from((a - origin).dot((b - a).cross(c - a)));
    (triangles.map(cone).sum::<f64>() / 6.0) as f32
}

struct Cutter<'a> {
    parts: &'a [Arc<Placed>],
    index: Boxes<usize>,
    /// In metres.
    coplanar: f32,
}

impl Cutter<'_> {
    /// The other parts that reach one, in order.
    fn neighbours(&self, part: usize) -> Vec<usize> {
        let bounds = self.parts[part].solid.bounds;
        let reaches =
            |it: &usize| *it != part && self.parts[*it].reach(self.coplanar).intersects(&bounds);
        let mut others: Vec<_> = self.index.touching(plan(bounds)).filter(reaches).collect();
        others.sort_unstable();
        others
    }

    /// What the others leave of one of a part's triangles. `None` if that is all of it.
    fn trim(&self, corners: [Vec3A; 3], part: usize, others: &[usize]) -> Option<Arc<[Fragment]>> {
        let bounds = bounds_of(&corners);
        let reaches = |it: &&usize| self.parts[**it].reach(self.coplanar).intersects(&bounds);
        let mut others = others.iter().filter(reaches).peekable();
        others.peek()?;
        let [a, b, c] = corners;
        let normal = (b - a).cross(c - a).try_normalize()?;
        let (mut fragments, mut is_cut) =
            (vec![Fragment { corners: corners.into(), is_sheltered: false }], false);
        for &other in others {
            let solid = &self.parts[other].solid;
            let gap = self.parts[part].gap.min(self.parts[other].gap).max(self.coplanar);
            let mut pieces = fragments.clone();
            for blade in solid.triangles_near(bounds.grow(Vec3A::splat(gap))) {
                let heights = Vec3::from(blade.map(|corner| (corner - a).dot(normal)));
                if heights.min_element() < gap && heights.max_element() > -self.coplanar {
                    self.cut(&mut pieces, blade, gap);
                }
            }
            let mut is_changed = false;
            pieces.retain_mut(|Fragment { corners, is_sheltered }| {
                let centre = corners.iter().sum::<Vec3A>() / corners.len() as f32;
                let is_inside = |offset: f32| solid.contains(centre + normal * offset);
                // Of two faces in one plane that face the same way, the earlier part's stays.
                let is_buried =
                    is_inside(self.coplanar) || other < part && is_inside(-self.coplanar);
                *is_sheltered = *is_sheltered || !is_buried && is_inside(gap);
                is_changed |= is_buried || *is_sheltered;
                !is_buried
            });
            if is_changed {
                (fragments, is_cut) = (pieces, true);
            }
            if fragments.is_empty() {
                break;
            }
        }
        is_cut.then(|| fragments.into())
    }

    /// Splits each piece that a triangle crosses, or comes within `gap` of, along that triangle's plane.
    fn cut(&self, pieces: &mut Vec<Fragment>, [a, b, c]: [Vec3A; 3], gap: f32) {
        let Some(normal) = (b - a).cross(c - a).try_normalize() else { return };
        let height = |point: &Vec3A| (*point - a).dot(normal);
        let edges = [[a, b], [b, c], [c, a]]
            .map(|[from, to]| (from, (to - from).cross(normal).normalize()));
        for index in 0..pieces.len() {
            let corners = &pieces[index].corners;
            let reaches = |side: f32| corners.iter().any(|it| height(it) * side > self.coplanar);
            if !(reaches(1.0) && reaches(-1.0)) {
                continue;
            }
            let sides = || corners.iter().zip(corners.iter().cycle().skip(1));
            let crossing = |(from, to): (&Vec3A, &Vec3A)| {
                let (start, end) = (height(from), height(to));
                ((start > 0.0) != (end > 0.0)).then(|| from.lerp(*to, start / (start - end)))
            };
            let is_past = |(from, outward): &(Vec3A, Vec3A)| {
                sides().filter_map(crossing).all(|point| (point - *from).dot(*outward) > gap)
            };
            if edges.iter().any(is_past) {
                continue;
            }
            let mut halves = [(); 2].map(|()| Vec::with_capacity(corners.len() + 1));
            for side in sides() {
                halves[usize::from(height(side.0) > 0.0)].push(*side.0);
                let point = crossing(side);
                halves.iter_mut().for_each(|half| half.extend(point));
            }
            let [under, over] = halves;
            pieces[index].corners = under;
            pieces.push(Fragment { corners: over, is_sheltered: pieces[index].is_sheltered });
        }
    }
}
