//! The island and its lighthouse, the gates' buoys, and the signs that lead each player on.

use bevy::{light::NotShadowCaster, prelude::*};
use bevy_swell::prelude::*;

use super::cameras::{self, Chase};
use crate::{
    game::{
        boat::Boat,
        course::{self, GATE_HALF_WIDTH, Gate},
        race::{Phase, Progress, Race},
    },
    land::{self, Spot},
    shapes::{part, sheet},
};

const PORT: Color = Color::srgb(0.9, 0.14, 0.08);
const STARBOARD: Color = Color::srgb(0.08, 0.62, 0.25);

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, (island, gates, signs))
        .add_systems(Update, lead.after(cameras::chase));
}

fn tower(height: f32, radius_bottom: f32, radius_top: f32) -> ConicalFrustum {
    ConicalFrustum { radius_top, radius_bottom, height }
}

fn island(mut commands: Commands, assets: Res<AssetServer>) {
    let spot = |at| Spot { height: course::ground(at), gravel: 0.0 };
    commands.spawn(land::ground(&assets, course::REACH, 300, spot));
    land::plant(&mut commands, &assets, 200.0, spot);

    let foot = vec2(52.0, 20.0);
    let place = Transform::from_xyz(foot.x, course::ground(foot) - 0.5, foot.y);
    commands.spawn((place, Visibility::default())).with_children(|lighthouse| {
        for storey in 0..5 {
            let (radius, color) =
                (2.8 - 0.22 * storey as f32, if storey % 2 == 0 { Color::WHITE } else { PORT });
            lighthouse.spawn(part(
                &assets,
                tower(4.0, radius, radius - 0.22),
                color,
                [0.0, 2.0 + 4.0 * storey as f32, 0.0],
            ));
        }
        lighthouse.spawn(part(
            &assets,
            Cylinder::new(2.5, 0.5),
            Color::srgb(0.15, 0.15, 0.17),
            [0.0, 20.2, 0.0],
        ));
        lighthouse.spawn(part(&assets, Cone::new(2.0, 1.8), PORT, [0.0, 23.4, 0.0]));
        let lamp = StandardMaterial { emissive: LinearRgba::rgb(3.0, 2.3, 1.0), ..default() };
        lighthouse.spawn((
            Mesh3d(assets.add(Cylinder::new(1.3, 2.2).into())),
            MeshMaterial3d(assets.add(lamp)),
            Transform::from_xyz(0.0, 21.4, 0.0),
        ));
    });
}

fn gates(mut commands: Commands, assets: Res<AssetServer>) {
    for (side, color) in [(-1.0, PORT), (1.0, STARBOARD)] {
        let buoy = [
            part(&assets, Torus::new(0.55, 1.25), color, [0.0, 0.05, 0.0]),
            part(&assets, tower(1.3, 0.85, 0.6), color, [0.0, 0.75, 0.0]),
            part(&assets, tower(0.7, 0.6, 0.46), Color::WHITE, [0.0, 1.75, 0.0]),
            part(&assets, tower(1.2, 0.46, 0.2), color, [0.0, 2.7, 0.0]),
            part(&assets, Cylinder::new(0.05, 2.4), Color::WHITE, [0.0, 4.4, 0.0]),
        ];
        let [pennant, chequered] = [pennant(color), chequered()]
            .map(|flag| part(&assets, flag, Color::WHITE, [0.0, 5.6, 0.0]));
        for index in 0..Gate::COUNT {
            let place = Gate::nth(index).place(Vec2::Y * side * GATE_HALF_WIDTH);
            let flag = if index == 0 { &chequered } else { &pennant };
            commands
                .spawn((Bob { span: 2.5, tilt: 0.6, ..default() }, place, Visibility::default()))
                .with_children(|parts| {
                    buoy.iter().chain([flag]).for_each(|part| _ = parts.spawn(part.clone()));
                });
        }
    }
}

/// A point of a flag that hangs from the origin.
fn flutter(out: f32, down: f32) -> Vec3 {
    vec3(-out, -down - 0.1 * out, 0.15 * (3.5 * out + down).sin() * out.min(1.0))
}

fn pennant(color: Color) -> Mesh {
    sheet(UVec2::new(10, 2), |at| (flutter(1.9 * at.x, 0.5 + (at.y - 0.5) * (1.0 - at.x)), color))
}

fn chequered() -> Mesh {
    // Each square has its own corners, so that its colour does not run.
    sheet(UVec2::new(12, 8), |at| {
        let corner = (at * vec2(11.0, 7.0)).round().as_uvec2();
        let (edge, is_white) =
            (((corner + 1) / 2).as_vec2() * 0.42, (corner / 2).element_sum().is_multiple_of(2));
        (flutter(edge.x, edge.y), if is_white { Color::WHITE } else { Color::BLACK })
    })
}

/// An arrow over the boat that points at the next gate, or a marker over that gate.
#[derive(Component)]
struct Sign {
    player: usize,
    is_arrow: bool,
}

fn signs(mut commands: Commands, assets: Res<AssetServer>) {
    let bright = StandardMaterial { unlit: true, ..Color::linear_rgb(1.7, 0.85, 0.0).into() };
    let bright = MeshMaterial3d(assets.add(bright));
    let forward = Quat::from_rotation_x(-90_f32.to_radians());
    let mut arrow = Cone::new(0.42, 0.7).mesh().resolution(4).build().translated_by(Vec3::Y * 0.35);
    arrow
        .merge(
            &Cylinder::new(0.16, 0.7).mesh().resolution(4).build().translated_by(Vec3::Y * -0.35),
        )
        .expect("both have the usual attributes");
    let arrow = Mesh3d(assets.add(arrow.rotated_by(forward).scaled_by(vec3(1.0, 0.25, 1.0))));
    let marker = Mesh3d(
        assets.add(Cone::new(1.5, 2.6).mesh().resolution(4).build().rotated_by(forward * forward)),
    );
    for player in 0..2 {
        for (mesh, is_arrow) in [(&arrow, true), (&marker, false)] {
            commands.spawn((
                Sign { player, is_arrow },
                mesh.clone(),
                bright.clone(),
                NotShadowCaster,
                cameras::own_layer(player),
            ));
        }
    }
}

fn lead(
    mut signs: Query<(&Sign, &mut Transform, &mut Visibility)>,
    boats: Query<(&Boat, &Progress, &Transform), (Without<Sign>, Without<Chase>)>,
    (time, race): (Res<Time>, Res<Race>),
) {
    for (sign, mut transform, mut visibility) in &mut signs {
        let Some((_, progress, boat)) = boats.iter().find(|(boat, ..)| boat.number == sign.player)
        else {
            continue;
        };
        let is_racing =
            race.seconds > 1.0 && race.phase != Phase::Waiting && progress.result().is_none();
        visibility.set_if_neq(if is_racing { Visibility::Inherited } else { Visibility::Hidden });
        let (gate, seconds) = (progress.next_gate().centre.extend(0.0).xzy(), time.elapsed_secs());
        *transform = if sign.is_arrow {
            // Tipped toward the camera, which would otherwise see it edge on.
            let tip = Quat::from_axis_angle(
                boat.forward().with_y(0.0).cross(Vec3::Y).normalize_or(Vec3::X),
                0.6,
            );
            let pointing =
                Transform::default().looking_to((gate - boat.translation).with_y(0.0), Vec3::Y);
            Transform::from_translation(boat.translation + Vec3::Y * 4.9)
                .with_rotation(tip * pointing.rotation)
        } else {
            Transform::from_translation(gate + Vec3::Y * (8.0 + 0.5 * (3.0 * seconds).sin()))
                .with_rotation(Quat::from_rotation_y(seconds))
        };
    }
}
