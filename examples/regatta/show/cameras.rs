//! A chase camera for each player, and a free one that can dive.

use bevy::{
    camera::{CameraOutputMode, Hdr, Viewport, visibility::RenderLayers},
    post_process::bloom::Bloom,
    prelude::*,
    render::{render_resource::BlendState, renderer::RenderAdapterInfo},
};
use bevy_egui::PrimaryEguiContext;
use bevy_swell::prelude::*;

use crate::game::{
    boat::{Boat, Helm},
    course,
    race::{Phase, Race},
};

/// Metres behind a boat and above it, and the least above the water or the ground.
const BEHIND: f32 = 11.5;
const ABOVE: f32 = 3.7;
const CLEARANCE: f32 = 1.2;

pub fn plugin(app: &mut App) {
    app.init_resource::<FreeCamera>().add_systems(Startup, spawn).add_systems(
        Update,
        (split, chase, fly.run_if(|free: Res<FreeCamera>| free.is_on)).chain(),
    );
}

/// It takes the first player's place.
#[derive(Resource, Default)]
pub struct FreeCamera {
    pub is_on: bool,
}

#[derive(Component)]
pub struct Chase {
    pub player: usize,
    /// The boat that it last followed, and the heading and height that it has eased to.
    following: Option<(Entity, Vec2, f32)>,
}

/// It draws what belongs to the whole window, over the players' views.
#[derive(Component)]
pub struct Overlay;

/// What only this player sees.
pub fn own_layer(player: usize) -> RenderLayers {
    RenderLayers::layer(1 + player)
}

pub fn spawn(mut commands: Commands, adapter: Res<RenderAdapterInfo>) {
    for player in 0..2 {
        let camera = Camera { order: player as isize, is_active: false, ..default() };
        let lens = Projection::from(PerspectiveProjection { fov: 0.9, ..default() });
        let mut chase = commands.spawn((
            Chase { player, following: None },
            Camera3d::default(),
            camera,
            lens,
            Hdr,
            own_layer(player).with(0),
        ));
        // Bevy's bloom draws into a format that OpenGL cannot, and it is too slow for a software rasteriser.
        if adapter.backend != wgpu::Backend::Gl && adapter.device_type != wgpu::DeviceType::Cpu {
            chase.insert(Bloom { intensity: 0.06, ..Bloom::NATURAL });
        }
    }
    let camera = Camera {
        order: 2,
        clear_color: Color::NONE.into(),
        output_mode: CameraOutputMode::Write {
            blend_state: Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            clear_color: ClearColorConfig::None,
        },
        ..default()
    };
    commands.spawn((
        Overlay,
        Camera2d,
        camera,
        Msaa::Off,
        RenderLayers::none(),
        PrimaryEguiContext,
    ));
}

fn split(
    mut cameras: Query<(&Chase, &mut Camera)>,
    whole: Single<&Camera, (With<Overlay>, Without<Chase>)>,
    race: Res<Race>,
) {
    let half = whole.physical_target_size().unwrap_or(UVec2::ONE) / UVec2::new(2, 1);
    for (chase, mut camera) in &mut cameras {
        camera.is_active = chase.player < race.players;
        camera.viewport = (race.players == 2 && half.min_element() > 0).then(|| Viewport {
            physical_position: UVec2::X * half.x * chase.player as u32,
            physical_size: half,
            ..default()
        });
    }
}

pub fn chase(
    mut cameras: Query<(&mut Chase, &mut Transform, &mut Projection)>,
    boats: Query<(Entity, &Boat, &Helm, &Transform), Without<Chase>>,
    (water, free, race, time): (WaterQuery, Res<FreeCamera>, Res<Race>, Res<Time>),
) {
    for (mut chase, mut transform, mut projection) in &mut cameras {
        let own = boats.iter().find(|(_, boat, ..)| boat.number == chase.player);
        let Some((entity, _, helm, boat)) = own.filter(|_| !(free.is_on && chase.player == 0))
        else {
            continue;
        };

        // It ignores the boat's pitch and roll, and follows its heave and heading late, so that they show.
        let (ahead, seconds) = (boat.forward().xz().normalize_or(Vec2::X), time.delta_secs());
        // Until the start, it admires the island.
        let ahead = if race.phase == Phase::Waiting {
            Vec2::from_angle(-0.85).rotate(ahead)
        } else {
            ahead
        };
        let (_, mut heading, mut height) =
            chase.following.filter(|it| it.0 == entity).unwrap_or((entity, ahead, 0.0));
        heading.smooth_nudge(&ahead, 3.5, seconds);
        height.smooth_nudge(&boat.translation.y, 2.5, seconds);
        chase.following = Some((entity, heading, height));

        let heading = heading.normalize_or(ahead);
        let at = boat.translation.xz() - heading * BEHIND;
        // A crest between the camera and the boat would hide it.
        let under = [0.0, 4.0]
            .map(|metres| at + heading * metres)
            .map(|at| water.height(at).unwrap_or(0.0).max(course::ground(at)));
        let eye = at.extend((height + ABOVE).max(under[0].max(under[1]) + CLEARANCE)).xzy();
        let focus = (boat.translation.xz() + heading * 3.0).extend(height + 1.2).xzy();
        *transform = Transform::from_translation(eye).looking_at(focus, Vec3::Y);
        if let Projection::Perspective(lens) = &mut *projection {
            let wanted =
                0.72 + 0.18 * race.players as f32 + if helm.boost > 0.0 { 0.14 } else { 0.0 };
            lens.fov.smooth_nudge(&wanted, 4.0, seconds);
        }
    }
}

fn fly(
    mut cameras: Query<(&Chase, &mut Transform)>,
    (keys, buttons, time): (
        Res<ButtonInput<KeyCode>>,
        Res<ButtonInput<MouseButton>>,
        Res<Time<Real>>,
    ),
    mut cursor: MessageReader<CursorMoved>,
) {
    let drag: Vec2 = cursor.read().filter_map(|moved| moved.delta).sum();
    let Some((_, mut transform)) = cameras.iter_mut().find(|(chase, _)| chase.player == 0) else {
        return;
    };
    if buttons.pressed(MouseButton::Left) && !buttons.just_pressed(MouseButton::Left) {
        let (yaw, pitch, _) = transform.rotation.to_euler(EulerRot::YXZ);
        transform.rotation = Quat::from_euler(
            EulerRot::YXZ,
            yaw - 0.004 * drag.x,
            (pitch - 0.004 * drag.y).clamp(-1.5, 1.5),
            0.0,
        );
    }
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let level = transform.rotation
        * vec3(axis(KeyCode::KeyA, KeyCode::KeyD), 0.0, axis(KeyCode::KeyW, KeyCode::KeyS));
    let at = transform.translation
        + (level * 16.0 + Vec3::Y * 6.0 * axis(KeyCode::KeyQ, KeyCode::KeyE)) * time.delta_secs();
    transform.translation = at.with_y(at.y.max(course::ground(at.xz()) + 0.6));
}
