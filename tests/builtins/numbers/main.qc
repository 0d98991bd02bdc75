#include "../common.qh"

void worldspawn()
{
    show_number("half up", rint(2.5));
    show_number("half down", rint(-2.5));
    show_number("no negative zero", 1 / rint(-0.2) > 0);
    show_number("yaw", vectoyaw('0 -1 0'));
    show_number("whole degrees", vectoyaw('2 1 0'));
    show("straight up", sprintf("%v", vectoangles('0 0 5')));
    show("unit", sprintf("%v", normalize('0 3 4')));
    show_number("least", min(4, -1, 3));
    show_number("most", max(4, 9, 3));
    show_number("bounded", bound(1, 7, 5));
    show_number("power", pow(2, 10));
    show_number("root", sqrt(81));
    show_number("angle", atan2(1, 1) * 4);
    show_number("in the ball", vlen(randomvec()) < 1);

    self = spawn();
    self.ideal_yaw = 270;
    self.yaw_speed = 45;
    ChangeYaw();
    show_number("the short way", self.angles_y);
}
