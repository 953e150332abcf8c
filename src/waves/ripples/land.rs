//! Finds the nodes of a ripple field that are in land or against a wall.

use crate::waves::ground::{NodeGrid, Seafloor};

/// Row by row, or `None` if no waterline crosses the grid. A wall takes two nodes, however thin it is.
pub(super) fn find(seafloor: &Seafloor, grid: NodeGrid, tide: f32) -> Option<Vec<bool>> {
    let (mut land, width) = (None, grid.nodes.x as usize);
    seafloor.cut_links(grid, tide, |index, axis| {
        let land = land.get_or_insert_with(|| vec![false; grid.nodes.element_product() as usize]);
        (land[index], land[index + [1, width][axis]]) = (true, true);
    });
    // Between two crossings, a row is all land or all water.
    for (row, z) in land.as_mut()?.chunks_mut(width).zip(0..grid.nodes.y) {
        let mut x = 0;
        for run in row.chunk_by_mut(|a, b| a == b) {
            if !run[0] && seafloor.height(grid.position(x, z), 0.0).is_some_and(|it| it > tide) {
                run.fill(true);
            }
            x += run.len() as u32;
        }
    }
    land
}
