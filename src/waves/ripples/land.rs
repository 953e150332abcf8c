//! Finds the nodes of a ripple field that are in land or against a wall.

use std::collections::VecDeque;

use bevy::math::{IVec2, UVec2};

use super::grid::SIDE;
use crate::waves::ground::{NodeGrid, Seafloor};

/// How much longer than the direct way a wake can go round an obstacle, in pairs of cells.
const LONGEST_DETOUR: u32 = 12;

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

/// Adds to `land` the water that is only reached from the node `source` by a long way round, or not at all.
///
/// The propagator is not local, and lets long waves tunnel through a wall. This is where they would come out.
pub(super) fn add_cut_off(land: &mut [bool], source: UVec2) {
    // A breadth-first search, on squares of four nodes. Its steps add up as a taxi's do, and so does the direct way.
    const SQUARES: usize = SIDE / 2;
    let square_of = |node: usize| node / (2 * SIDE) * SQUARES + node % SIDE / 2;
    let mut is_open = [true; SQUARES * SQUARES];
    land.iter()
        .enumerate()
        .filter(|(_, is_land)| **is_land)
        .for_each(|(node, _)| is_open[square_of(node)] = false);
    let source = (source / 2).as_ivec2();
    let index = |square: IVec2| square.y as usize * SQUARES + square.x as usize;
    if !std::mem::take(&mut is_open[index(source)]) {
        return;
    }
    let (mut is_near, mut queue) = ([false; SQUARES * SQUARES], VecDeque::from([(source, 0)]));
    is_near[index(source)] = true;
    while let Some((square, steps)) = queue.pop_front() {
        for next in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|step| square + step) {
            if next.as_uvec2().max_element() < SQUARES as u32
                && steps < next.manhattan_distance(source) + LONGEST_DETOUR
            {
                is_near[index(next)] = true;
                if std::mem::take(&mut is_open[index(next)]) {
                    queue.push_back((next, steps + 1));
                }
            }
        }
    }
    land.iter_mut().enumerate().for_each(|(node, is_land)| *is_land |= !is_near[square_of(node)]);
}
