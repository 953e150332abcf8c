//! A camera that circles a point: drag to orbit, and scroll to zoom.

use bevy::{
    input::mouse::{AccumulatedMouseScroll, MouseScrollUnit},
    prelude::*,
};
use bevy_egui::input::EguiWantsInput;

#[derive(Component)]
#[require(Camera3d)]
pub struct Orbit {
    pub focus: Vec3,
    pub distance: f32,
    /// Radians round from `+z`, and up from level.
    pub angles: Vec2,
    pub button: MouseButton,
}

pub fn plugin(app: &mut App) {
    app.add_systems(Update, orbit);
}

pub fn orbit(
    camera: Single<(&mut Orbit, &mut Transform)>,
    buttons: Res<ButtonInput<MouseButton>>,
    mut cursor: MessageReader<CursorMoved>,
    scroll: Res<AccumulatedMouseScroll>,
    egui: Option<Res<EguiWantsInput>>,
) {
    let (mut orbit, mut transform) = camera.into_inner();
    let drag: Vec2 = cursor.read().filter_map(|moved| moved.delta).sum();
    if !egui.is_some_and(|egui| egui.wants_any_pointer_input()) {
        // Motion in the frame of the press may have come before it, on the way to a panel.
        if buttons.pressed(orbit.button) && !buttons.just_pressed(orbit.button) {
            orbit.angles += drag * Vec2::new(-0.005, 0.005);
            orbit.angles.y = orbit.angles.y.clamp(-1.5, 1.5);
        }
        orbit.distance *= match scroll.unit {
            MouseScrollUnit::Line => 0.9_f32.powf(scroll.delta.y),
            MouseScrollUnit::Pixel => 0.998_f32.powf(scroll.delta.y),
        };
    }
    let rotation = Quat::from_euler(EulerRot::YXZ, orbit.angles.x, -orbit.angles.y, 0.0);
    *transform = Transform::from_translation(orbit.focus + rotation * Vec3::Z * orbit.distance)
        .with_rotation(rotation);
}
