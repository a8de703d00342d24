require "mkmf"

alvis = ENV["ALVIS"] || find_executable("alvis") or abort "Install Alvis, or name its program in ALVIS."
RbConfig::MAKEFILE_CONFIG["CC"] = "#{alvis.shellescape} cc --strip --only-marked #{RbConfig::CONFIG["CC"]}"
create_makefile "transfigure/transfigure"
