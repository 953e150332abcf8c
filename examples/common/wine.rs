//! What Wine's Direct3D 12 cannot do. Examples and tests avoid it there, and nowhere else.

use bevy::{
    asset::AssetEventSystems,
    light::cluster::GlobalClusterSettings,
    prelude::*,
    render::{
        render_resource::{TextureFormat, WgpuFeatures},
        settings::WgpuSettings,
    },
};

pub fn is_running() -> bool {
    cfg!(windows) && std::env::var_os("WINECONFIGDIR").is_some()
}

/// Indirect draws that read `instance_index` draw nothing.
pub fn restrict(settings: WgpuSettings) -> WgpuSettings {
    let disabled_features = is_running().then_some(WgpuFeatures::INDIRECT_FIRST_INSTANCE);
    WgpuSettings { disabled_features, ..settings }
}

pub fn plugin(app: &mut App) {
    if is_running() {
        app.add_systems(Startup, cluster_on_cpu).add_systems(
            PostUpdate,
            (no_multisampling, widen_shared_exponents).before(AssetEventSystems),
        );
    }
}

/// Bevy's clustering on the GPU finds no point or spot light.
fn cluster_on_cpu(mut settings: ResMut<GlobalClusterSettings>) {
    settings.gpu_clustering = None;
}

/// Depth cannot have four samples.
fn no_multisampling(mut cameras: Query<&mut Msaa>) {
    cameras.iter_mut().for_each(|mut msaa| _ = msaa.set_if_neq(Msaa::Off));
}

/// An `Rgb9e5Ufloat` texture loses the device, and Bevy's default tonemapping table is one.
fn widen_shared_exponents(mut images: ResMut<Assets<Image>>) {
    let packed = images
        .iter()
        .filter(|(_, image)| image.texture_descriptor.format == TextureFormat::Rgb9e5Ufloat);
    for id in packed.map(|(id, _)| id).collect::<Vec<_>>() {
        let mut image = images.get_mut(id).expect("just listed");
        let Some(data) = &image.data else { continue };
        let texels = data.as_chunks().0.iter().flat_map(|bytes| {
            let bits = u32::from_le_bytes(*bytes);
            let channel =
                |shift: u32| (bits >> shift & 0x1ff) as f32 * ((bits >> 27) as f32 - 24.0).exp2();
            [channel(0), channel(9), channel(18), 1.0].map(half::f16::from_f32)
        });
        image.data = Some(texels.flat_map(half::f16::to_le_bytes).collect());
        image.texture_descriptor.format = TextureFormat::Rgba16Float;
    }
}
