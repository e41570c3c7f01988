"""The built-in themes. Each maps its namesake's published palette onto our tokens.

The palettes are those of Catppuccin, folke/tokyonight.nvim, morhetz/gruvbox, Atom's One, Ethan
Schoonover's Solarized, rebelot/kanagawa.nvim, Rosé Pine, Dracula, Nord and raunofreiberg/vesper.
Where one has too few greys for our tokens, those in between are ours; so are vesper's last three.
"""

# Per theme: accent, panel_bg, active_row_bg, selection_bg, surface0, surface1, surface_dim;
# overlay0, overlay1, text, subtext0; mauve, green, yellow, red, blue, teal, peach.
PALETTES = {
    "catppuccin": """89b4fa 181825 1e1e2e 313244 313244 45475a 1e1e2e  6c7086 7f849c cdd6f4 a6adc8
        cba6f7 a6e3a1 f9e2af f38ba8 89b4fa 94e2d5 fab387""",
    "catppuccin-latte": """1e66f5 eff1f5 e6e9ef ccd0da ccd0da bcc0cc e6e9ef
        8c8fa1 7c7f93 4c4f69 6c6f85  8839ef 40a02b df8e1d d20f39 1e66f5 179299 fe640b""",
    "tokyo-night": """7aa2f7 1a1b26 24283b 283457 292e42 414868 1f2335  565f89 737aa2 c0caf5 a9b1d6
        bb9af7 9ece6a e0af68 f7768e 7aa2f7 7dcfff ff9e64""",
    "tokyo-night-day": """2e7de9 e1e2e7 d0d5e3 b7c1e3 c4c8da a8aecb d0d5e3
        848cb5 68709a 3760bf 6172b0  7847bd 587539 8c6c3e f52a65 2e7de9 118c74 b15c00""",
    "gruvbox": """d79921 282828 32302f 504945 3c3836 504945 32302f  928374 a89984 ebdbb2 d5c4a1
        d3869b b8bb26 fabd2f fb4934 83a598 8ec07c fe8019""",
    "gruvbox-light": """076678 fbf1c7 f2e5bc d5c4a1 ebdbb2 d5c4a1 f2e5bc
        928374 7c6f64 3c3836 504945  8f3f71 79740e b57614 9d0006 076678 427b58 af3a03""",
    "one-dark": """61afef 282c34 2c323c 3e4452 333841 3e4452 2c323c  5c6370 828997 abb2bf 9da5b4
        c678dd 98c379 e5c07b e06c75 61afef 56b6c2 d19a66""",
    "one-light": """4078f2 fafafa f0f0f1 dbdbdc e5e5e6 d4d4d5 f0f0f1  a0a1a7 80828b 383a42 696c77
        a626a4 50a14f c18401 e45649 4078f2 0184bc 986801""",
    "solarized": """268bd2 002b36 073642 164956 073642 586e75 073642  586e75 657b83 93a1a1 839496
        d33682 859900 b58900 dc322f 268bd2 2aa198 cb4b16""",
    "solarized-light": """268bd2 fdf6e3 eee8d5 ddd6c1 eee8d5 93a1a1 eee8d5
        93a1a1 839496 586e75 657b83  d33682 859900 b58900 dc322f 268bd2 2aa198 cb4b16""",
    "kanagawa": """7e9cd8 1f1f28 2a2a37 2d4f67 2a2a37 54546d 2a2a37  727169 938aa9 dcd7ba c8c093
        957fb8 98bb6c e6c384 e46876 7e9cd8 7aa89f ffa066""",
    "kanagawa-lotus": """4d699b f2ecbc e5ddb0 c9cbd1 dcd5ac a09cac e5ddb0
        8a8980 716e61 545464 43436c  624c83 6f894e 836f4a c84053 4d699b 597b75 cc6d00""",
    "rose-pine": """c4a7e7 191724 1f1d2e 403d52 26233a 524f67 1f1d2e  6e6a86 908caa e0def4 908caa
        c4a7e7 31748f f6c177 eb6f92 31748f 9ccfd8 ebbcba""",
    "rose-pine-dawn": """907aa9 faf4ed f2e9e1 dfdad9 f2e9e1 cecacd f4ede8
        9893a5 797593 575279 797593  907aa9 286983 ea9d34 b4637a 286983 56949f d7827e""",
    "dracula": """bd93f9 282a36 343746 44475a 44475a 6272a4 343746  6272a4 8590b8 f8f8f2 d2d2dc
        ff79c6 50fa7b f1fa8c ff5555 bd93f9 8be9fd ffb86c""",
    "nord": """88c0d0 2e3440 3b4252 434c5e 3b4252 4c566a 3b4252  616e88 7b88a1 eceff4 d8dee9
        b48ead a3be8c ebcb8b bf616a 81a1c1 8fbcbb d08770""",
    "vesper": """ffc799 101010 1c1c1c 282828 232323 343434 161616  595959 7e7e7e ffffff a0a0a0
        ffcfa8 99ffe4 ffc799 ff8080 b0b0b0 66ddcc ffb070""",
    "terminal": """blue reset darkgray darkgray reset darkgray darkgray  gray gray reset gray
        magenta green yellow lightred blue cyan lightyellow""",
}

# (dark, light)
PAIRS = (
    ("catppuccin", "catppuccin-latte"),
    ("tokyo-night", "tokyo-night-day"),
    ("gruvbox", "gruvbox-light"),
    ("one-dark", "one-light"),
    ("solarized", "solarized-light"),
    ("kanagawa", "kanagawa-lotus"),
    ("rose-pine", "rose-pine-dawn"),
)

ALIASES = {
    "catppuccin-mocha": "catppuccin",
    "latte": "catppuccin-latte",
    "light": "catppuccin-latte",
    "tokyonight": "tokyo-night",
    "tokyo-day": "tokyo-night-day",
    "tokyonight-day": "tokyo-night-day",
    "gruvbox-dark": "gruvbox",
    "onedark": "one-dark",
    "onelight": "one-light",
    "solarized-dark": "solarized",
    "lotus": "kanagawa-lotus",
    "rosepine": "rose-pine",
    "rosepine-dawn": "rose-pine-dawn",
    "dawn": "rose-pine-dawn",
}
