OBJECTS = main.o plate.o torch.o

heat: $(OBJECTS)
	$(CXX) $(CXXFLAGS) $(LDFLAGS) -o $@ $(OBJECTS)

$(OBJECTS): plate.h torch.h
