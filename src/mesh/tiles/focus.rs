//! What a camera asks of the mesh.

use bevy::{camera::primitives::Frustum, math::DVec2, prelude::*};

use crate::{body::BodyFrame, waves::sea::warp::Warp};

/// The water is drawn out to this many times a camera's height, where its edge is under a pixel from
/// the horizon. A camera counts as at least `LOWEST` metres up.
const HORIZON: f32 = 2000.0;
const LOWEST: f32 = 5.0;

/// A camera further off than this, in metres, sees no water.
const FURTHEST: f32 = 1e9;

/// The tangent of half of Bevy's default field of view. A narrower one gets up to `MOST_ZOOM` times
/// the detail.
const USUAL_VIEW: f32 = 0.414;
const MOST_ZOOM: f32 = 3.0;

/// An orthographic camera gets the detail of a perspective one at this share of half its view's diagonal.
const ORTHOGRAPHIC_DISTANCE: f32 = 0.8;

/// How far each point of the lattice is from a camera, as far as detail goes.
///
/// That grows by at most a metre for each metre, which is what keeps neighbouring tiles within a
/// level of each other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Focus {
    pub centre: DVec2,
    /// Within so many metres of the centre, all is as near as the centre is.
    radius: f32,
    height: f32,
    /// 1, or less for a camera that is zoomed in.
    scale: f32,
}

impl Focus {
    /// Of a point whose offset from the centre has this squared length.
    #[inline(always)]
    pub fn distance(&self, squared: f32) -> f32 {
        let beyond = squared.sqrt() - self.radius;
        let beyond = if beyond > 0.0 { beyond } else { 0.0 };
        (beyond * beyond + self.height * self.height).sqrt() * self.scale
    }
}

pub(in crate::mesh) struct TileView {
    pub(super) focus: Focus,
    /// Metres from the focus out to which there is water.
    pub(super) reach: f32,
    /// Inward, in the meshes' frame. Bevy draws past a perspective camera's far plane, and so do we.
    pub(super) planes: [Vec4; 5],
}

impl TileView {
    pub(super) fn new(
        camera: &Camera,
        transform: &GlobalTransform,
        frustum: &Frustum,
        frame: &BodyFrame,
    ) -> Option<Self> {
        let (clip, eye) = (camera.clip_from_view(), transform.translation());
        let above = eye.y - frame.level;
        let half_view = Vec2::new(clip.x_axis.x, clip.y_axis.y).abs().recip();
        let (centre, radius, height, scale, reach);
        if clip.w_axis.w == 0.0 {
            (centre, radius) = (eye.xz(), 0.0);
            height = (above.abs() - frame.reach.y / 2.0).max(0.0);
            scale = (half_view.y / USUAL_VIEW).clamp(MOST_ZOOM.recip(), 1.0);
            reach = HORIZON * above.abs().max(LOWEST);
        } else {
            let (half_view, forward) =
                (half_view * transform.scale().xy().abs(), transform.forward());
            let depths = [1.0, 0.0].map(|depth| (clip.w_axis.z - depth) / clip.z_axis.z);
            let to_water = (-above / forward.y).max(depths[0]).min(depths[1]);
            // A level camera sees a strip as long as its range. The detail goes to the near end.
            let slant = SmoothStepCurve.sample_clamped(forward.y.abs() / 0.1);
            centre = (eye + forward * to_water * slant).xz();
            radius = half_view.x.hypot(half_view.y / forward.y.abs().max(0.25));
            (height, scale) = (ORTHOGRAPHIC_DISTANCE * half_view.length(), 1.0);
            reach = (depths[1] - depths[0]).abs() + half_view.length();
        }
        let rest = frame.pose.localize(centre.as_dvec2()) - frame.waves.drift;
        let focus = Focus {
            centre: warp_of(frame).map_or(rest, |warp| warp.undo(rest)),
            radius,
            height,
            scale,
        };

        let (back, level) = (frame.pose.rotation().transpose(), frame.level);
        let planes = std::array::from_fn(|index| {
            let plane = frustum.half_spaces[index].normal_d();
            (back * plane.xyz()).extend(plane.w + plane.y * level)
        });
        let is_sound =
            [centre.length(), above.abs(), reach].iter().all(|metres| *metres < FURTHEST);
        (is_sound && planes.iter().all(|plane| plane.is_finite())).then_some(Self {
            focus,
            reach,
            planes,
        })
    }

    /// Asks for about a level less. False once it has none left to give.
    pub(super) fn coarsen(&mut self) -> bool {
        let Focus { height, scale, .. } = self.focus;
        self.focus =
            Focus { height: 2.0 * height + 4.0, scale: (2.0 * scale).min(1.0), ..self.focus };
        height < 8.0 * self.reach
    }
}

/// The warp that lies between a body's lattice and its frame, if it has one.
pub(super) fn warp_of(frame: &BodyFrame) -> Option<&'static Warp> {
    frame.waves.sea.as_ref().filter(|sea| sea.is_warped()).map(|_| Warp::get())
}
