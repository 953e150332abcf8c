//! Gerstner waves: the crate's kernels and plugin against a plain loop with `sin_cos`.

use std::{f64::consts::TAU, hint::black_box};

use bevy::{
    camera::visibility::{SetViewVisibility, VisibilitySystems},
    ecs::{query::QueryFilter, system::SystemState},
    mesh::MeshVertexAttribute,
    prelude::*,
};
use bevy_swell::{
    WaterMesh,
    prelude::*,
    waves::{Grid, GridSampler, WaveSum},
};

use crate::{
    Times,
    grid::grid,
    ocean,
    timing::{self, Busy, is_busy},
    upload::{float3, on_cpu},
};

const SPACING: f32 = 0.25;

/// Waves that the grid shows in full, and that are too gentle for their sway to be limited.
fn patch(side: u32, count: usize) -> Water {
    let wave = |i: usize| {
        let wavelength = 1.1 * 18.0_f64.powf(i as f64 / count as f64);
        let amplitude = 0.7 / count as f64 * wavelength / TAU;
        Wave {
            direction: Vec2::from_angle(i as f32 * 2.4),
            wavelength,
            amplitude,
            steepness: 0.8,
            phase: i as f64,
            ..default()
        }
    };
    let size = (side - 1) as f32 * SPACING;
    Water {
        shape: WaterShape::rectangle(size, size),
        resolution: UVec2::splat(side),
        waves: (0..count).map(wave).collect(),
        ..default()
    }
}

/// What a game would write for itself, with each wave's constants worked out ahead of the loop.
struct Plain {
    waves: Vec<PlainWave>,
    lift: f32,
}

struct PlainWave {
    wavevector: Vec2,
    phase: f32,
    /// Sideways, up and sideways.
    displacement: Vec3,
}

impl Plain {
    fn new(water: &Water, time: f64) -> Self {
        let wave = |wave: &Wave| {
            let (direction, amplitude) = (wave.direction.normalize(), wave.amplitude as f32);
            let sideways = direction * amplitude * wave.steepness as f32;
            PlainWave {
                wavevector: direction * wave.wavenumber() as f32,
                phase: ((wave.phase - wave.angular_frequency(water.depth) * time) % TAU) as f32,
                displacement: Vec3::new(sideways.x, amplitude, sideways.y),
            }
        };
        let lift = |wave: &Wave| {
            (wave.wavenumber() * wave.steepness * wave.amplitude.powi(2) / 2.0) as f32
        };
        Self {
            waves: water.waves.iter().map(wave).collect(),
            lift: water.waves.iter().map(lift).sum(),
        }
    }

    #[inline]
    fn vertex(&self, rest: Vec2) -> (Vec3, Vec3) {
        let (mut position, mut along_x, mut along_z) =
            (Vec3::new(rest.x, self.lift, rest.y), Vec3::X, Vec3::Z);
        for wave in &self.waves {
            let (sin, cos) = (wave.wavevector.dot(rest) + wave.phase).sin_cos();
            position += wave.displacement * Vec3::new(cos, sin, cos);
            let change = wave.displacement * Vec3::new(-sin, cos, -sin);
            along_x += change * wave.wavevector.x;
            along_z += change * wave.wavevector.y;
        }
        (position, along_z.cross(along_x).normalize())
    }

    fn fill(&self, positions: &mut [[f32; 3]], normals: &mut [[f32; 3]]) {
        let side = positions.len().isqrt();
        let rest = |index: usize| (index as f32 - (side - 1) as f32 / 2.0) * SPACING;
        for (row, (positions, normals)) in
            positions.chunks_mut(side).zip(normals.chunks_mut(side)).enumerate()
        {
            for (column, (position, normal)) in positions.iter_mut().zip(normals).enumerate() {
                let vertex = self.vertex(Vec2::new(rest(column), rest(row)));
                (*position, *normal) = (vertex.0.into(), vertex.1.into());
            }
        }
    }
}

fn assert_close(ours: &[[f32; 3]], baseline: &[[f32; 3]]) {
    assert_eq!(ours.len(), baseline.len());
    assert!(ours.iter().zip(baseline).all(|(a, b)| Vec3::from(*a).distance(Vec3::from(*b)) < 1e-4));
}

pub fn kernel(side: u32, count: usize) -> Times {
    let water = patch(side, count);
    let sum = WaveSum::new(water.waves.iter().map(|wave| wave.harmonic(water.depth)));
    let (grid, mut sampler) =
        (Grid::centred(water.shape.size(), water.resolution), GridSampler::single_threaded());
    let [mut positions, mut normals, mut plain_positions, mut plain_normals] =
        [(); 4].map(|()| vec![[0.0; 3]; grid.vertices()]);

    let ours = timing::call(|| {
        sampler.fill(&sum, black_box(12.5), &grid, &mut positions, Some(&mut normals))
    });
    let baseline = timing::call(|| {
        Plain::new(&water, black_box(12.5)).fill(&mut plain_positions, &mut plain_normals)
    });
    assert_close(&positions, &plain_positions);
    assert_close(&normals, &plain_normals);
    [ours, baseline]
}

pub fn frame(side: u32, count: usize, bodies: usize) -> Times {
    let water = patch(side, count);
    let seconds = |busy: &Busy| f64::from(busy.frames) / 60.0;

    let mut ours = timing::app(|app| {
        // As a camera would, without the cost of drawing.
        let see_all = |mut all: Query<&mut ViewVisibility>| {
            all.iter_mut().for_each(|mut visibility| visibility.set_visible())
        };
        let advance = move |mut clock: ResMut<WaterClock>, busy: Res<Busy>| {
            clock.pause();
            clock.set_seconds(seconds(&busy));
        };
        app.add_plugins(WaterPlugin)
            .add_systems(Update, advance)
            .add_systems(PostUpdate, see_all.in_set(VisibilitySystems::CheckVisibility));
        app.world_mut().spawn_batch(vec![water.clone(); bodies]);
        // Among many bodies, only those near a camera have meshes.
        if bodies > 1 {
            let eye = Transform::from_xyz(0.0, 3.0, 4.0).looking_at(Vec3::ZERO, Vec3::Y);
            ocean::camera(
                app.add_plugins(ocean::leave_out_rasterising).world_mut(),
                UVec2::new(16, 9),
                eye,
            );
        }
    });
    let mut baseline = timing::app(|app| {
        let world = app.world_mut();
        let material =
            MeshMaterial3d::<StandardMaterial>(world.add_asset(StandardMaterial::default()));
        for _ in 0..bodies {
            let mesh = Mesh3d(world.add_asset(grid(side as usize)));
            world.spawn((mesh, material.clone()));
        }
        let rewrite =
            move |entities: Query<&Mesh3d>, mut meshes: ResMut<Assets<Mesh>>, busy: Res<Busy>| {
                for mesh in &entities {
                    let mut mesh = meshes.get_mut(mesh).unwrap();
                    let mut attributes = mesh.attributes_mut().map(|(_, values)| values);
                    let [positions, normals] = [(); 2].map(|()| float3(attributes.next().unwrap()));
                    Plain::new(&water, seconds(&busy)).fill(positions, normals);
                }
            };
        app.add_systems(Update, rewrite.run_if(is_busy));
    });

    let [baseline_time, our_time] = [&mut baseline, &mut ours].map(timing::frame);
    for attribute in [Mesh::ATTRIBUTE_POSITION, Mesh::ATTRIBUTE_NORMAL] {
        assert_close(
            &first_mesh::<With<WaterMesh>>(&mut ours, attribute),
            &first_mesh::<()>(&mut baseline, attribute),
        );
    }
    [our_time, baseline_time]
}

/// A thousand scattered heights on the pond. The baseline undoes the sway by iteration, as is usual.
pub fn heights() -> Times {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, WaterPlugin));
    app.world_mut().spawn(Water::pond());
    app.update();
    let mut state = SystemState::<WaterQuery>::new(app.world_mut());
    let (water, plain) = (state.get(app.world()).unwrap(), Plain::new(&Water::pond(), 0.0));
    let plain_height = |point: Vec2| {
        let mut rest = point;
        loop {
            let (position, _) = plain.vertex(rest);
            if position.xz().distance(point) < 1e-5 {
                return position.y;
            }
            rest += point - position.xz();
        }
    };

    let points: Vec<_> =
        (0..1000).map(|i| (Vec2::new(0.7549, 0.5698) * i as f32).fract() * 15.0 - 7.5).collect();
    assert!(
        points
            .iter()
            .all(|&point| (water.height(point).unwrap() - plain_height(point)).abs() < 1e-5)
    );
    let ours = timing::call(|| points.iter().for_each(|&point| _ = black_box(water.height(point))));
    [ours, timing::call(|| points.iter().for_each(|&point| _ = black_box(plain_height(point))))]
}

fn first_mesh<F: QueryFilter>(app: &mut App, attribute: MeshVertexAttribute) -> Vec<[f32; 3]> {
    let mut meshes = app.world_mut().query_filtered::<&Mesh3d, F>();
    on_cpu(app, meshes.iter(app.world()).next().unwrap(), attribute)
}
