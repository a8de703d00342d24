Gem::Specification.new do |spec|
  spec.name = "transfigure"
  spec.version = "1.0.0"
  spec.summary = "Changes an object's class, with no mirrored structs"
  spec.description = "Object#transfigure_into! finds RBasic.klass by reflection in its own stripped extension."
  spec.authors = ["The Alvis project"]
  spec.required_ruby_version = ">= 3.1"
  spec.requirements = ["alvis, on PATH or named by ALVIS"]
  spec.files = ["lib/transfigure.rb", "ext/transfigure/extconf.rb", "ext/transfigure/transfigure.c"]
  spec.extensions = ["ext/transfigure/extconf.rb"]
end
