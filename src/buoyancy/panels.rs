//! Clips a hull's triangles against the water's surface to find its wetted panels.

use bevy::math::{Vec3A, Vec4};

use super::hull::HullShape;

/// A wet triangle. Each corner is a position in the hull's frame, and its depth.
pub(super) struct Panel([Vec4; 3]);

impl Panel {
    #[inline(always)]
    pub fn corners(&self) -> [Vec3A; 3] {
        self.0.map(Vec3A::from_vec4)
    }

    #[inline(always)]
    pub fn depths(&self) -> [f32; 3] {
        self.0.map(|corner| corner.w)
    }

    /// The outward normal, scaled by the panel's area.
    #[inline(always)]
    pub fn area_vector(&self) -> Vec3A {
        let [a, b, c] = self.corners();
        (b - a).cross(c - a) * 0.5
    }
}

#[derive(Default)]
pub(super) struct WettedSurface {
    pub panels: Vec<Panel>,
    /// The depths of the hull's highest and lowest points, which are negative in the air.
    pub depths: [f32; 2],
    corners: Vec<Vec4>,
}

impl WettedSurface {
    /// Positions are measured from `origin`. A vertex's depth is `below + local_depth(position)`.
    #[inline(always)]
    pub fn clip(
        &mut self,
        shape: &HullShape,
        origin: Vec3A,
        below: f32,
        local_depth: impl Fn(Vec3A) -> f32,
    ) {
        let corner = |vertex: &Vec3A| (*vertex - origin).extend(local_depth(*vertex - origin));
        self.corners.clear();
        self.corners.extend(shape.vertices.iter().map(corner));
        let span =
            |[least, most]: [f32; 2], corner: &Vec4| [least.min(corner.w), most.max(corner.w)];
        let [least, most] = self.corners.iter().fold([f32::MAX, f32::MIN], span);
        self.depths = [below + least, below + most];
        // Uniform pressure on a submerged hull has no net force, and would swamp the rest in `f32`.
        let shift = Vec4::W * below.min(-least);

        self.panels.clear();
        let cut = |wet: Vec4, dry: Vec4| wet + (dry - wet) * (wet.w / (wet.w - dry.w));
        for triangle in &shape.triangles {
            let [a, b, c] = triangle.map(|index| self.corners[index as usize] + shift);
            let is_wet = [a, b, c].map(|corner| corner.w >= 0.0);
            // The corner that is alone on its side comes first.
            let ([a, b, c], is_first_wet) = match is_wet {
                [false, false, false] => continue,
                [true, true, true] => {
                    self.panels.push(Panel([a, b, c]));
                    continue;
                }
                [first, second, third] if second == third => ([a, b, c], first),
                [first, second, third] if first == third => ([b, c, a], second),
                [.., third] => ([c, a, b], third),
            };
            if is_first_wet {
                self.panels.push(Panel([a, cut(a, b), cut(a, c)]));
            } else {
                let (left, right) = (cut(b, a), cut(c, a));
                self.panels.extend([Panel([left, b, c]), Panel([left, c, right])]);
            }
        }
    }
}
