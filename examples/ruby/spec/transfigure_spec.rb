require "transfigure"

class Foo
  def speak = :foo
end

class Bar
  attr_accessor :e, :d, :c, :b, :a

  def initialize = (@e = @d = @c = @b = @a = :bar)
  def speak = :bar
end

RSpec.describe "Object#transfigure_into!" do
  def stressed
    GC.stress = true
    yield
  ensure
    GC.stress = false
  end

  def variables_of(object) = object.instance_variables.to_h { [_1, object.instance_variable_get(_1)] }

  it "makes a Foo a Bar" do
    object = Foo.new
    expect(object.speak).to be :foo
    expect(object.transfigure_into!(Bar)).to be object
    expect(object).to be_an_instance_of Bar
    expect(object.speak).to be :bar
  end

  it "keeps instance variables under their names" do
    Bar.new
    (0..8).each do |count|
      variables = %i[@a @b @c @d @e @f @g @h].first(count).to_h { [_1, _1.to_s] }
      object = Class.new.new
      variables.each { |name, value| object.instance_variable_set(name, value) }
      stressed { object.transfigure_into!(Bar) }
      GC.start
      expect(variables_of(object)).to eq variables
      expect([object.a, object.e]).to eq variables.values_at(:@a, :@e)
      object.d = 4
      expect(variables_of(object)).to eq variables.merge(:@d => 4)
    end
  end

  it "takes other built-in types to their subclasses" do
    text = +"text"
    text.instance_variable_set(:@tag, 1)
    shouting = Class.new(String) { def shout = "#{upcase} #{@tag}" }
    expect(text.transfigure_into!(shouting).shout).to eq "TEXT 1"
    expect(KeyError.new("lost").transfigure_into!(IOError).message).to eq "lost"
  end

  it "refuses immediates" do
    [1, 1.5, :name, nil, true].each { |value| expect { value.transfigure_into!(Bar) }.to raise_error(TypeError) }
  end

  it "refuses frozen objects" do
    expect { Foo.new.freeze.transfigure_into!(Bar) }.to raise_error(FrozenError)
  end

  it "refuses classes of another internal type" do
    [String, Array, Time, Integer, Class].each do |klass|
      expect { Foo.new.transfigure_into!(klass) }.to raise_error(TypeError, /internal types/)
    end
    expect { [].transfigure_into!(Foo) }.to raise_error(TypeError)
    expect { Time.now.transfigure_into!(Mutex) }.to raise_error(TypeError)
    expect { Struct.new(:x).new.transfigure_into!(Struct.new(:x, :y)) }.to raise_error(TypeError)
  end

  it "refuses what is not an ordinary class" do
    [Kernel, 1, Foo.new.singleton_class, Class.allocate].each do |klass|
      expect { Foo.new.transfigure_into!(klass) }.to raise_error(TypeError)
    end
  end

  it "does not drop singleton methods" do
    expect { Foo.new.extend(Comparable).transfigure_into!(Bar) }.to raise_error(TypeError, /singleton/)
  end

  it "keeps a young class alive from an old object" do
    objects = Array.new(10) { Foo.new }
    4.times { GC.start }
    objects.each_with_index { |object, index| object.transfigure_into!(Class.new { define_method(:speak) { index } }) }
    GC.verify_internal_consistency
    GC.start(full_mark: false)
    expect(stressed { objects.map(&:speak) }).to eq [*0...10]
  end
end
