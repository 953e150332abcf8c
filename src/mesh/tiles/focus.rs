//! A camera's level-of-detail distance and culling planes, for choosing tiles.

use bevy::{camera::primitives::Frustum, math::DVec2, prelude::*};

use crate::{body::BodyFrame, waves::sea::warp::Warp};

/// The water is drawn out to this many times a camera's height, where its edge is under a pixel from
/// the horizon. A camera counts as at least `MIN_HEIGHT` metres up.
const HORIZON: f32 = 2000.0;
const MIN_HEIGHT: f32 = 5.0;

/// A camera further off than this, in metres, sees no water.
const FURTHEST: f32 = 1e9;

/// The tangent of half of Bevy's default field of view. A narrower one gets up to `MAX_ZOOM` times
/// the detail.
const DEFAULT_HALF_VIEW: f32 = 0.414;
const MAX_ZOOM: f32 = 3.0;

/// An orthographic camera gets the detail of a perspective one at this share of half its view's diagonal.
const ORTHOGRAPHIC_DISTANCE: f32 = 0.8;

/// The level-of-detail distance from a camera to each point of the sea's lattice.
///
/// That grows by at most a metre for each metre, which is what keeps neighbouring tiles within a
/// level of each other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Focus {
    pub centre: DVec2,
    /// Points within this many metres of the centre count as being at the centre.
    radius: f32,
    height: f32,
    /// 1, or less for a camera that is zoomed in.
    scale: f32,
}

impl Focus {
    /// The distance of a point, given its squared offset from the centre.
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
    /// Inward frustum planes in the meshes' frame. Bevy draws past the far plane, so that is left out.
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
            scale = (half_view.y / DEFAULT_HALF_VIEW).clamp(MAX_ZOOM.recip(), 1.0);
            reach = HORIZON * above.abs().max(MIN_HEIGHT);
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
        let lattice = warp_of(frame).map_or(rest, |warp| warp.undo(rest));
        let focus = Focus { centre: lattice, radius, height, scale };

        let (back, level) = (frame.pose.rotation().transpose(), frame.level);
        let planes = std::array::from_fn(|index| {
            let plane = frustum.half_spaces[index].normal_d();
            (back * plane.xyz()).extend(plane.w + plane.y * level)
        });
        let is_valid =
            [centre.length(), above.abs(), reach].iter().all(|metres| *metres < FURTHEST)
                && planes.iter().all(|plane| plane.is_finite());
        is_valid.then_some(Self { focus, reach, planes })
    }

    /// Lowers the detail by about one level. Returns false once it can go no lower.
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
