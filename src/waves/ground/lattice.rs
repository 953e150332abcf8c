//! Heights on a regular grid, which is what most terrain is. It takes a tenth of the memory of its triangles.

use bevy::math::{Rect, UVec2, Vec2, Vec3, Vec3Swizzles};

/// How far a vertex can be from its node, in cells.
const TOLERANCE: f32 = 2e-3;

/// Positions are measured from its first node.
#[derive(PartialEq)]
pub(crate) struct Lattice {
    cell: Vec2,
    /// At least two each way.
    pub nodes: UVec2,
    /// Row by row, from `-z`.
    pub heights: Vec<f32>,
    /// At each cell's first node: whether its two triangles meet along the diagonal from there.
    /// A heightmap has none, and is bilinear.
    diagonals: Vec<bool>,
}

impl Lattice {
    pub fn bilinear(cell: Vec2, nodes: UVec2, heights: Vec<f32>) -> Self {
        Self { cell, nodes, heights, diagonals: Vec::new() }
    }

    /// The same surface as some triangles that span `size`, if they face up and are two to each cell of a grid.
    ///
    /// Vertical ones, such as a chunk's skirts, are left out.
    pub(super) fn of_triangles(
        positions: &[Vec3],
        triangles: &[[u32; 3]],
        size: Vec2,
    ) -> Option<Self> {
        let corners = |triangle: &[u32; 3]| triangle.map(|index| positions[index as usize].xz());
        let [a, b, c] =
            triangles.iter().map(corners).find(|[a, b, c]| (b - a).perp_dot(c - a) != 0.0)?;
        let cells = (size / (a.max(b).max(c) - a.min(b).min(c))).round();
        if 2.0 * cells.element_product() > triangles.len() as f32 {
            return None;
        }
        let (cell, nodes) = (size / cells, cells.as_uvec2() + 1);
        let node_of = |position: &Vec3| {
            let exact = position.xz() / cell;
            let node = (exact + 0.5).as_ivec2();
            exact.abs_diff_eq(node.as_vec2(), TOLERANCE).then_some(node)
        };
        let places: Vec<_> = positions.iter().map(node_of).collect::<Option<_>>()?;

        let index = |node: bevy::math::IVec2| (node.y * nodes.x as i32 + node.x) as usize;
        let mut heights = vec![f32::NAN; nodes.element_product() as usize];
        // For each cell, a bit for each corner that has a triangle's right angle.
        let mut halves = vec![0_u8; heights.len()];
        for triangle in triangles {
            let [a, b, c] = triangle.map(|vertex| places[vertex as usize]);
            let first = a.min(b).min(c);
            match (b - a).perp_dot(c - a) {
                0 => continue,
                -1 if (a.max(b).max(c) - first).max_element() == 1 => {}
                _ => return None,
            }
            let corner = a + b + c - 3 * first - 1;
            halves[index(first)] |= 1 << (corner.x + 2 * corner.y);
            for (node, vertex) in [a, b, c].into_iter().zip(triangle) {
                let height = positions[*vertex as usize].y;
                if (std::mem::replace(&mut heights[index(node)], height) - height).abs() > 1e-4 {
                    return None;
                }
            }
        }
        let whole = halves.iter().filter(|halves| matches!(halves, 0b0110 | 0b1001)).count();
        let diagonals = halves.iter().map(|halves| *halves == 0b0110).collect();
        (whole == (nodes - 1).element_product() as usize).then_some(Self {
            cell,
            nodes,
            heights,
            diagonals,
        })
    }

    pub(super) fn size(&self) -> Vec2 {
        self.cell * (self.nodes - 1).as_vec2()
    }

    #[inline]
    pub(super) fn height(&self, position: Vec2) -> f32 {
        let cells = position / self.cell;
        let cell = cells.as_uvec2().min(self.nodes - 2);
        let (Vec2 { x, y: z }, [a, b, c, d]) = (cells - cell.as_vec2(), self.corners(cell));
        // The three surfaces differ only in how much they take of the cell's twist.
        let twist = match self.diagonals.get(self.index(cell)) {
            None => x * z,
            Some(true) => x.min(z),
            Some(false) => (x + z - 1.0).max(0.0),
        };
        a + (b - a) * x + (c - a) * z + ((d - c) - (b - a)) * twist
    }

    /// The lowest and the highest ground in an area that is within the lattice.
    pub(super) fn range_in(&self, area: Rect) -> [f32; 2] {
        let [first, last] = self.cells_in(area);
        let lines = |axis: usize| {
            let line = move |node: u32| {
                (node as f32 * self.cell[axis]).clamp(area.min[axis], area.max[axis])
            };
            (first[axis]..=last[axis] + 1).map(line)
        };
        let heights = lines(1).flat_map(|z| lines(0).map(move |x| self.height(Vec2::new(x, z))));
        heights.fold([f32::MAX, f32::MIN], |[low, high], it| [low.min(it), high.max(it)])
    }

    /// Visits the triangles of each cell in an area that has corners both above and below `level`.
    pub(super) fn triangles_across(
        &self,
        area: Rect,
        level: f32,
        mut visit: impl FnMut([Vec3; 3]),
    ) {
        let [first, last] = self.cells_in(area);
        for cell in
            (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| UVec2::new(x, z)))
        {
            let heights = self.corners(cell);
            if heights.iter().filter(|height| **height > level).count() % 4 == 0 {
                continue;
            }
            let [a, b, c, d] = [0, 1, 2, 3].map(|corner| {
                let node = cell + UVec2::new(corner % 2, corner / 2);
                (node.as_vec2() * self.cell).extend(heights[corner as usize]).xzy()
            });
            match self.diagonals.get(self.index(cell)) {
                Some(true) => [[a, c, d], [a, d, b]],
                _ => [[a, c, b], [b, c, d]],
            }
            .into_iter()
            .for_each(&mut visit);
        }
    }

    fn cells_in(&self, area: Rect) -> [UVec2; 2] {
        [area.min, area.max].map(|corner| (corner / self.cell).as_uvec2().min(self.nodes - 2))
    }

    #[inline]
    fn index(&self, node: UVec2) -> usize {
        (node.y * self.nodes.x + node.x) as usize
    }

    #[inline]
    fn corners(&self, cell: UVec2) -> [f32; 4] {
        let width = self.nodes.x as usize;
        let rows = &self.heights[self.index(cell)..][..width + 2];
        [rows[0], rows[1], rows[width], rows[width + 1]]
    }
}
