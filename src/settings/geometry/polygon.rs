//! A polygon with holes, cut into slabs so that a point need only be tested against a few edges.

use bevy::{math::DVec2, prelude::*};

use crate::{
    boxes::Boxes,
    settings::{
        SettingError, check,
        limits::{FURTHEST, MAX_OUTLINE_POINTS},
    },
};

/// The slabs hold at most so many copies of each edge, on average.
const MOST_COPIES: usize = 8;

/// The shader reads the same slabs, so the water is drawn just where it is queried.
pub(crate) struct Polygon {
    pub bounds: Rect,
    pub area: f32,
    /// Slabs to a metre of `z`, from the top of the bounds.
    pub density: f32,
    /// Where each slab's edges start, and where the last one's end.
    pub starts: Vec<u32>,
    pub edges: Vec<[Vec2; 2]>,
    tree: Boxes<Edge>,
}

/// With the ring and the point that it starts from. Ring 0 is the outline.
#[derive(Clone, Copy)]
struct Edge {
    ends: [Vec2; 2],
    ring: usize,
    point: usize,
    /// The point that starts the ring's next edge.
    next: usize,
}

impl Edge {
    fn bounds(&self) -> Rect {
        Rect::from_corners(self.ends[0], self.ends[1])
    }
}

impl Polygon {
    pub(super) fn new(outline: &[Vec2], holes: &[Vec<Vec2>]) -> Result<Self, SettingError> {
        let rings = || std::iter::once(outline).chain(holes.iter().map(Vec::as_slice));
        check(
            "outline.len() + holes' lengths",
            rings().map(<[_]>::len).sum(),
            0..=MAX_OUTLINE_POINTS,
        )?;
        let mut edges = Vec::new();
        for (ring, points) in rings().enumerate() {
            add_ring(ring, points, &mut edges)?;
        }
        let tree = Boxes::new(edges.iter().map(|edge| (edge.bounds(), *edge)).collect());
        refuse_crossings(&edges, &tree)?;

        // No edges cross, so one point of a hole tells where all of it is.
        for (ring, hole) in rings().enumerate().skip(1) {
            let Vec2 { x, y } = hole[0];
            let ahead = tree.passing(|it| it.max.x >= x && (it.min.y..=it.max.y).contains(&y));
            let crossed = ahead.filter(|it| it.ring != ring && is_right_of(it.ends, hole[0]));
            let mut around = crossed.map(|edge| edge.ring).collect::<Vec<_>>();
            around.sort_unstable();
            around =
                around.chunk_by(usize::eq).filter(|it| it.len() % 2 == 1).map(|it| it[0]).collect();
            if around != [0] {
                let value = if around.is_empty() { "outside" } else { "in another hole" };
                return Err(SettingError::new(name(ring), value, "in the outline's water"));
            }
        }

        let areas = edges.chunk_by(|a, b| a.ring == b.ring).map(|ring| {
            let twice = ring.iter().map(|it| turn(ring[0].ends[0], it.ends)).sum::<f64>().abs();
            if ring[0].ring == 0 { twice / 2.0 } else { twice / -2.0 }
        });
        let bounds = outline.iter().fold(Rect::EMPTY, |bounds, point| bounds.union_point(*point));
        let area = areas.sum::<f64>() as f32;
        Ok(Self::sliced(&edges, tree, bounds, area))
    }

    fn sliced(edges: &[Edge], tree: Boxes<Edge>, bounds: Rect, area: f32) -> Self {
        let spanned = edges.iter().map(|it| (it.ends[0].y - it.ends[1].y).abs()).sum::<f32>();
        let spare = ((MOST_COPIES - 2) * edges.len()) as f32;
        let count = ((spare * bounds.height() / spanned) as usize).clamp(1, edges.len());
        let (density, mut slabs) = (count as f32 / bounds.height(), vec![Vec::new(); count]);
        for &Edge { ends: [a, b], .. } in edges {
            // A GPU may round a point into the next slab.
            let slab = |z: f32, slack: f32| ((z - bounds.min.y) * density + slack) as usize;
            let (first, last) = (slab(a.y.min(b.y), -0.01), slab(a.y.max(b.y), 0.01));
            slabs.iter_mut().take(last + 1).skip(first).for_each(|slab| slab.push([a, b]));
        }
        let ends = slabs.iter().scan(0, |end, slab| {
            *end += slab.len() as u32;
            Some(*end)
        });
        let starts = std::iter::once(0).chain(ends).collect();
        Self { bounds, area, density, starts, edges: slabs.concat(), tree }
    }

    #[inline]
    pub fn contains(&self, point: Vec2) -> bool {
        let slab = ((point.y - self.bounds.min.y) * self.density) as usize;
        let ends = &self.starts[slab.min(self.starts.len() - 2)..];
        let edges = &self.edges[ends[0] as usize..ends[1] as usize];
        edges.iter().fold(false, |is_inside, edge| is_inside ^ is_right_of(*edge, point))
    }

    pub fn nearest(&self, point: Vec2) -> Vec2 {
        let foot = |edge: Edge| Segment2d::new(edge.ends[0], edge.ends[1]).closest_point(point);
        foot(self.tree.nearest(point, |edge| foot(edge).distance_squared(point)))
    }
}

/// Whether a ray from the point along `x` crosses the edge.
#[inline]
fn is_right_of([a, b]: [Vec2; 2], point: Vec2) -> bool {
    (a.y > point.y) != (b.y > point.y) && ((a - point).perp_dot(b - a) > 0.0) == (b.y > a.y)
}

fn name(ring: usize) -> String {
    if ring == 0 { "outline".into() } else { format!("holes[{}]", ring - 1) }
}

/// A point that repeats the one before, as the last often does the first, makes no edge.
fn add_ring(ring: usize, points: &[Vec2], edges: &mut Vec<Edge>) -> Result<(), SettingError> {
    let first = edges.len();
    for (point, &start) in points.iter().enumerate() {
        if !start.abs().cmple(Vec2::splat(FURTHEST)).all() {
            let field = format_args!("{}[{point}]", name(ring));
            return Err(SettingError::new(field, start, format_args!("within {FURTHEST} m")));
        }
        let end = points[(point + 1) % points.len()];
        if start != end {
            edges.push(Edge { ends: [start, end], ring, point, next: 0 });
        }
    }
    let own = &mut edges[first..];
    if own.len() < 3 {
        let value = format_args!("{} different points", own.len().max(points.len().min(1)));
        return Err(SettingError::new(name(ring), value, "at least 3"));
    }
    for index in 0..own.len() {
        own[index].next = own[(index + 1) % own.len()].point;
    }
    Ok(())
}

/// Twice the signed area of a triangle. It is exact for points of a like size.
fn turn(point: Vec2, [a, b]: [Vec2; 2]) -> f64 {
    let from = |to: Vec2| -> DVec2 { to.as_dvec2() - point.as_dvec2() };
    from(a).perp_dot(from(b))
}

/// Tests each edge against the later ones whose boxes touch its own.
fn refuse_crossings(edges: &[Edge], tree: &Boxes<Edge>) -> Result<(), SettingError> {
    let order = |edge: &Edge| (edge.ring, edge.point);
    for a in edges {
        let near = tree.touching(a.bounds());
        if let Some(b) = near.filter(|b| order(b) > order(a) && meet(a, b)).min_by_key(order) {
            return Err(SettingError::new(
                format_args!("{}[{}]", name(a.ring), a.point),
                format_args!(
                    "the start of an edge that crosses that from `{}[{}]`",
                    name(b.ring),
                    b.point
                ),
                "clear of every other edge",
            ));
        }
    }
    Ok(())
}

/// Of two edges whose boxes overlap. Neighbours meet only if one runs back along the other.
fn meet(a: &Edge, b: &Edge) -> bool {
    let straddles = |a: &Edge, b: &Edge| turn(a.ends[0], b.ends) * turn(a.ends[1], b.ends) <= 0.0;
    if a.ring == b.ring && (a.next == b.point || b.next == a.point) {
        let [along_a, along_b] = [a, b].map(|edge| edge.ends[1] - edge.ends[0]);
        return b.ends.iter().all(|end| turn(*end, a.ends) == 0.0) && along_a.dot(along_b) < 0.0;
    }
    straddles(a, b) && straddles(b, a)
}
