//! Walks the quadtree for the tiles that the cameras see.

use bevy::{camera::primitives::Aabb, math::DVec2, prelude::*};

use super::{
    WaterQuality,
    focus::{TileView, warp_of},
    tile::Tile,
};
use crate::{body::BodyFrame, waves::sea::warp::Warp};

#[derive(Default)]
pub(in crate::mesh) struct Selection {
    /// The chosen tiles, with their bounds in the meshes' frame.
    pub(super) tiles: Vec<(Tile, Aabb)>,
    pending: Vec<Tile>,
}

impl Selection {
    pub(super) fn choose(&mut self, views: &[TileView], frame: &BodyFrame, quality: WaterQuality) {
        self.tiles.clear();
        self.push_roots(views, quality);
        let (reach, warp) = (frame.reach, warp_of(frame));
        let to_mesh = frame.waves.drift - frame.pose.localize(DVec2::ZERO);
        while let Some(tile) = self.pending.pop() {
            let side = quality.side(tile.level);
            let centre = (DVec2::new(tile.x as f64, tile.z as f64) + 0.5) * side;
            let (side, shift) = (side as f32, warp.map_or(Vec2::ZERO, |warp| warp.shift(centre)));
            let half = side * (0.5 + Warp::STRAIN);
            let bounds = Aabb {
                center: ((centre + to_mesh).as_vec2() + shift).extend(0.0).xzy().into(),
                half_extents: (Vec3::new(half, 0.0, half) + reach).into(),
            };

            let beyond = (centre + frame.waves.drift).as_vec2() - frame.pose.centre;
            if (beyond.abs() - frame.pose.size / 2.0 - reach.xz()).max_element() > side / 2.0 {
                continue;
            }

            // Every camera refines every tile, so that those which only some see still fit together.
            let (mut is_seen, mut distance) = (false, f32::INFINITY);
            for view in views {
                let gap =
                    ((centre - view.focus.centre).as_vec2().abs() - side / 2.0).max(Vec2::ZERO);
                is_seen |= gap.length_squared() < view.reach * view.reach
                    && is_inside(&view.planes, &bounds);
                distance = distance.min(view.focus.distance(gap.length_squared()));
            }
            if is_seen && tile.level > 0 && distance < quality.range() * side {
                let (level, x, z) = (tile.level - 1, 2 * tile.x, 2 * tile.z);
                let children = [[x, z], [x + 1, z], [x, z + 1], [x + 1, z + 1]];
                self.pending.extend(children.map(|[x, z]| Tile { level, x, z }));
            } else if is_seen {
                self.tiles.push((tile, bounds));
            }
        }
    }

    /// Queues the root tiles, which are as wide as the longest view distance.
    fn push_roots(&mut self, views: &[TileView], quality: WaterQuality) {
        let reach = views.iter().map(|view| f64::from(view.reach)).fold(0.0, f64::max);
        let level = (reach / quality.side(0)).log2().ceil() as u8;
        for view in views {
            let middle = (view.focus.centre / quality.side(level)).floor().as_i64vec2();
            for (x, z) in (-1..=1).flat_map(|x| (-1..=1).map(move |z| (x, z))) {
                let root = Tile { level, x: middle.x + x, z: middle.y + z };
                if !self.pending.contains(&root) {
                    self.pending.push(root);
                }
            }
        }
    }
}

fn is_inside(planes: &[Vec4], bounds: &Aabb) -> bool {
    planes.iter().all(|plane| {
        let normal = Vec3A::from_vec4(*plane);
        (normal * bounds.center + normal.abs() * bounds.half_extents).element_sum() + plane.w > 0.0
    })
}
