# shellcheck shell=bash
# Sourced by the other scripts.

# Whether the lower right of a picture is water: bluer than it is red, and not flat.
shows_water() {
    local blueness contrast
    read -r blueness contrast < <(convert "$1" -gravity SouthEast -crop 50%x30%+0+30 \
        -format '%[fx:int(255 * (mean.b - mean.r))] %[fx:int(255 * standard_deviation.g)]\n' info:)
    [ "$blueness" -ge 15 ] && [ "$contrast" -ge 3 ]
}
