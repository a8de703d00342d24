require "transfigure/transfigure"
